# See docs/deployment.md. It needs the secret `phylocast`, and your own build of the image.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - serve.yaml
  - worker.yaml
images:
  - name: phylocast
    newName: registry.example.org/phylocast
    newTag: 0.2.0
configMapGenerator:
  - name: phylocast
    literals:
      # Three quarters of a worker's memory limit. The replicas check it when a job is posted.
      - PHYLOCAST_MAX_JOB_BYTES=12884901888
      # - PHYLOCAST_WEBHOOK_ALLOW=https://lims.example.org/hooks
patches:
  - target:
      kind: Deployment
    path: pod.yaml
