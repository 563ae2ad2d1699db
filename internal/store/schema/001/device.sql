-- A row bars the phone's unlock PIN until the owner resets it.
CREATE TABLE barred_pins (
  phone      TEXT PRIMARY KEY,
  created_at INTEGER NOT NULL
);
