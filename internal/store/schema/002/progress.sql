-- A progress message that cannot be deleted unseen ends as a line in this language.
ALTER TABLE signs ADD COLUMN lang TEXT NOT NULL DEFAULT '';
