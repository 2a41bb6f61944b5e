-- JSON is kept as text: it is served as stored, and jsonb would refuse an escaped NUL in an id.
-- Ids are time-ordered UUIDs, so lists page by id.

CREATE TABLE projects (
    id UUID PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    record_predictions BOOLEAN NOT NULL DEFAULT TRUE,
    retention_days BIGINT,
    webhook_secret TEXT NOT NULL
);

CREATE TABLE keys (
    id UUID PRIMARY KEY,
    project_id UUID NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    hash BYTEA NOT NULL UNIQUE,
    created_at TIMESTAMPTZ NOT NULL,
    revoked_at TIMESTAMPTZ
);
CREATE INDEX keys_by_project ON keys (project_id, id);

-- Who changed what. It holds nothing of any sample.
CREATE TABLE events (
    id UUID NOT NULL,
    project_id UUID NOT NULL REFERENCES projects,
    created_at TIMESTAMPTZ NOT NULL,
    key_id UUID NOT NULL,
    key_name TEXT NOT NULL,
    request_id TEXT NOT NULL,
    action TEXT NOT NULL,
    subject_id UUID NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (project_id, id)
);

-- No foreign keys: a record outlives its model, and checking them would slow every prediction.
CREATE TABLE prediction_records (
    id UUID NOT NULL,
    project_id UUID NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    key_id UUID NOT NULL,
    key_name TEXT NOT NULL,
    request_id TEXT NOT NULL,
    model_id UUID NOT NULL,
    model_name TEXT NOT NULL,
    model_version BIGINT NOT NULL,
    -- A hash of the sample's id, which may itself be too long for an index.
    sample_key BYTEA NOT NULL,
    input_hash TEXT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (project_id, id)
);
CREATE INDEX prediction_records_by_sample ON prediction_records (project_id, sample_key, id);

-- What each Idempotency-Key made. A replay is read from that thing, so no answer is stored.
CREATE TABLE tickets (
    project_id UUID NOT NULL REFERENCES projects,
    key_hash BYTEA NOT NULL,
    request_hash BYTEA NOT NULL,
    subject_id UUID NOT NULL,
    created_at TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (project_id, key_hash)
);
CREATE INDEX tickets_by_age ON tickets (created_at);

-- One row. It rises with every change that outdates a cached key or model name.
CREATE TABLE cache_epoch (epoch BIGINT NOT NULL);
INSERT INTO cache_epoch VALUES (0);

CREATE TABLE datasets (
    id UUID PRIMARY KEY,
    project_id UUID NOT NULL REFERENCES projects,
    created_at TIMESTAMPTZ NOT NULL,
    n_samples BIGINT NOT NULL,
    n_features BIGINT NOT NULL,
    summary TEXT NOT NULL,
    content BYTEA NOT NULL
);
CREATE INDEX datasets_by_project ON datasets (project_id, id);

-- Not `jobs`, which on SQLite is the queue's table.
CREATE TABLE job_records (
    id UUID PRIMARY KEY,
    project_id UUID NOT NULL REFERENCES projects,
    kind TEXT NOT NULL,
    input_id UUID NOT NULL,
    status TEXT NOT NULL,
    stage TEXT NOT NULL,
    fraction DOUBLE PRECISION NOT NULL,
    attempts BIGINT NOT NULL,
    model_id UUID,
    error_code TEXT,
    error_detail TEXT,
    created_at TIMESTAMPTZ NOT NULL,
    started_at TIMESTAMPTZ,
    finished_at TIMESTAMPTZ,
    webhook_url TEXT,
    webhook_status TEXT,
    webhook_attempts BIGINT NOT NULL DEFAULT 0,
    -- In seconds since 1970.
    webhook_due BIGINT NOT NULL DEFAULT 0,
    notices TEXT NOT NULL,
    request TEXT NOT NULL
);
CREATE INDEX jobs_by_project ON job_records (project_id, id);
CREATE INDEX jobs_by_status ON job_records (status, project_id);
CREATE INDEX jobs_with_webhooks ON job_records (webhook_due) WHERE webhook_status = 'pending';

-- Each data set, matrix and model that a job reads.
CREATE TABLE job_needs (
    job_id UUID NOT NULL REFERENCES job_records ON DELETE CASCADE,
    needed_id UUID NOT NULL,
    PRIMARY KEY (job_id, needed_id)
);
CREATE INDEX job_needs_by_needed ON job_needs (needed_id);

-- What a job leaves other than a model.
CREATE TABLE job_results (
    job_id UUID NOT NULL REFERENCES job_records ON DELETE CASCADE,
    name TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (job_id, name)
);

-- Versions are never reused, so a name outlives its models.
CREATE TABLE model_names (
    project_id UUID NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    last_version BIGINT NOT NULL,
    promoted_version BIGINT NOT NULL,
    -- Where a rollback leads.
    previous_version BIGINT,
    PRIMARY KEY (project_id, name)
);

CREATE TABLE models (
    id UUID PRIMARY KEY,
    project_id UUID NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    kind TEXT NOT NULL,
    -- Both are null for an imported model.
    job_id UUID UNIQUE,
    input_id UUID,
    created_at TIMESTAMPTZ NOT NULL,
    description TEXT NOT NULL,
    content BYTEA NOT NULL,
    UNIQUE (project_id, name, version)
);
CREATE INDEX models_by_project ON models (project_id, id);
CREATE INDEX models_by_input ON models (input_id);

CREATE TABLE reports (
    model_id UUID PRIMARY KEY REFERENCES models ON DELETE CASCADE,
    content TEXT NOT NULL
);

-- Compressing packed numbers costs more time than it saves space.
ALTER TABLE datasets ALTER content SET STORAGE EXTERNAL;
ALTER TABLE job_results ALTER content SET STORAGE EXTERNAL;
ALTER TABLE models ALTER content SET STORAGE EXTERNAL;

-- Reference trees. A data set keeps its own pruned copy, so nothing points here.
CREATE TABLE trees (
    id UUID PRIMARY KEY,
    project_id UUID NOT NULL REFERENCES projects,
    created_at TIMESTAMPTZ NOT NULL,
    summary TEXT NOT NULL,
    content BYTEA NOT NULL
);
CREATE INDEX trees_by_project ON trees (project_id, id);
ALTER TABLE trees ALTER content SET STORAGE EXTERNAL;

CREATE TABLE character_matrices (
    id UUID PRIMARY KEY,
    project_id UUID NOT NULL REFERENCES projects,
    created_at TIMESTAMPTZ NOT NULL,
    summary TEXT NOT NULL,
    content BYTEA NOT NULL
);
CREATE INDEX character_matrices_by_project ON character_matrices (project_id, id);
ALTER TABLE character_matrices ALTER content SET STORAGE EXTERNAL;
