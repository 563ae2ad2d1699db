-- Format 1 knew one phone.
ALTER TABLE turns ADD COLUMN phone TEXT NOT NULL DEFAULT 'default';
ALTER TABLE job_runs ADD COLUMN phone TEXT NOT NULL DEFAULT 'default';
