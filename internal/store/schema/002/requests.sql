-- An unchecked request does not run its shortcut until a model has said that the
-- steps are right whatever the phone shows. The first release never asked.
ALTER TABLE shortcut_triggers ADD COLUMN unchecked INTEGER NOT NULL DEFAULT 0;
UPDATE shortcut_triggers SET unchecked = 1 WHERE (phone, name) IN (SELECT phone, name FROM shortcuts WHERE learned);

-- args are the values that the request gives its shortcut, as a JSON object.
ALTER TABLE shortcut_triggers ADD COLUMN args TEXT NOT NULL DEFAULT '';
