-- The Postgres schema in SQLite's types; its comments apply here too.

CREATE TABLE projects (
    id BLOB PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    record_predictions BOOLEAN NOT NULL DEFAULT TRUE,
    retention_days INTEGER,
    webhook_secret TEXT NOT NULL
);

CREATE TABLE keys (
    id BLOB PRIMARY KEY,
    project_id BLOB NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    hash BLOB NOT NULL UNIQUE,
    created_at TEXT NOT NULL,
    revoked_at TEXT
);
CREATE INDEX keys_by_project ON keys (project_id, id);

CREATE TABLE events (
    id BLOB NOT NULL,
    project_id BLOB NOT NULL REFERENCES projects,
    created_at TEXT NOT NULL,
    key_id BLOB NOT NULL,
    key_name TEXT NOT NULL,
    request_id TEXT NOT NULL,
    action TEXT NOT NULL,
    subject_id BLOB NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (project_id, id)
);

CREATE TABLE prediction_records (
    id BLOB NOT NULL,
    project_id BLOB NOT NULL,
    created_at TEXT NOT NULL,
    key_id BLOB NOT NULL,
    key_name TEXT NOT NULL,
    request_id TEXT NOT NULL,
    model_id BLOB NOT NULL,
    model_name TEXT NOT NULL,
    model_version INTEGER NOT NULL,
    sample_key BLOB NOT NULL,
    input_hash TEXT NOT NULL,
    result TEXT NOT NULL,
    PRIMARY KEY (project_id, id)
);
CREATE INDEX prediction_records_by_sample ON prediction_records (project_id, sample_key, id);

CREATE TABLE tickets (
    project_id BLOB NOT NULL REFERENCES projects,
    key_hash BLOB NOT NULL,
    request_hash BLOB NOT NULL,
    subject_id BLOB NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (project_id, key_hash)
);
CREATE INDEX tickets_by_age ON tickets (created_at);

CREATE TABLE cache_epoch (epoch INTEGER NOT NULL);
INSERT INTO cache_epoch VALUES (0);

CREATE TABLE datasets (
    id BLOB PRIMARY KEY,
    project_id BLOB NOT NULL REFERENCES projects,
    created_at TEXT NOT NULL,
    n_samples INTEGER NOT NULL,
    n_features INTEGER NOT NULL,
    summary TEXT NOT NULL,
    content BLOB NOT NULL
);
CREATE INDEX datasets_by_project ON datasets (project_id, id);

CREATE TABLE job_records (
    id BLOB PRIMARY KEY,
    project_id BLOB NOT NULL REFERENCES projects,
    kind TEXT NOT NULL,
    input_id BLOB NOT NULL,
    status TEXT NOT NULL,
    stage TEXT NOT NULL,
    fraction REAL NOT NULL,
    attempts INTEGER NOT NULL,
    model_id BLOB,
    error_code TEXT,
    error_detail TEXT,
    created_at TEXT NOT NULL,
    started_at TEXT,
    finished_at TEXT,
    webhook_url TEXT,
    webhook_status TEXT,
    webhook_attempts INTEGER NOT NULL DEFAULT 0,
    webhook_due INTEGER NOT NULL DEFAULT 0,
    notices TEXT NOT NULL,
    request TEXT NOT NULL
);
CREATE INDEX jobs_by_project ON job_records (project_id, id);
CREATE INDEX jobs_by_status ON job_records (status, project_id);
CREATE INDEX jobs_with_webhooks ON job_records (webhook_due) WHERE webhook_status = 'pending';

CREATE TABLE job_needs (
    job_id BLOB NOT NULL REFERENCES job_records ON DELETE CASCADE,
    needed_id BLOB NOT NULL,
    PRIMARY KEY (job_id, needed_id)
);
CREATE INDEX job_needs_by_needed ON job_needs (needed_id);

CREATE TABLE job_results (
    job_id BLOB NOT NULL REFERENCES job_records ON DELETE CASCADE,
    name TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (job_id, name)
);

CREATE TABLE model_names (
    project_id BLOB NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    last_version INTEGER NOT NULL,
    promoted_version INTEGER NOT NULL,
    previous_version INTEGER,
    PRIMARY KEY (project_id, name)
);

CREATE TABLE models (
    id BLOB PRIMARY KEY,
    project_id BLOB NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    kind TEXT NOT NULL,
    job_id BLOB UNIQUE,
    input_id BLOB,
    created_at TEXT NOT NULL,
    description TEXT NOT NULL,
    content BLOB NOT NULL,
    UNIQUE (project_id, name, version)
);
CREATE INDEX models_by_project ON models (project_id, id);
CREATE INDEX models_by_input ON models (input_id);

CREATE TABLE reports (
    model_id BLOB PRIMARY KEY REFERENCES models ON DELETE CASCADE,
    content TEXT NOT NULL
);

CREATE TABLE trees (
    id BLOB PRIMARY KEY,
    project_id BLOB NOT NULL REFERENCES projects,
    created_at TEXT NOT NULL,
    summary TEXT NOT NULL,
    content BLOB NOT NULL
);
CREATE INDEX trees_by_project ON trees (project_id, id);

CREATE TABLE character_matrices (
    id BLOB PRIMARY KEY,
    project_id BLOB NOT NULL REFERENCES projects,
    created_at TEXT NOT NULL,
    summary TEXT NOT NULL,
    content BLOB NOT NULL
);
CREATE INDEX character_matrices_by_project ON character_matrices (project_id, id);
