-- The tables of the CLI's session-store.db that other programs read.
CREATE TABLE schema_version (version INTEGER NOT NULL);
INSERT INTO schema_version VALUES (1);

CREATE TABLE sessions (
  id TEXT PRIMARY KEY, cwd TEXT, repository TEXT, host_type TEXT, branch TEXT, summary TEXT,
  created_at TEXT, updated_at TEXT
);
CREATE INDEX idx_sessions_repo ON sessions (repository);
CREATE INDEX idx_sessions_cwd ON sessions (cwd);

CREATE TABLE turns (
  id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL REFERENCES sessions (id),
  turn_index INTEGER NOT NULL, user_message TEXT, assistant_response TEXT, timestamp TEXT,
  UNIQUE (session_id, turn_index)
);
CREATE INDEX idx_turns_session ON turns (session_id);

CREATE TABLE checkpoints (
  id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL REFERENCES sessions (id),
  checkpoint_number INTEGER NOT NULL, title TEXT, overview TEXT, history TEXT, work_done TEXT,
  technical_details TEXT, important_files TEXT, next_steps TEXT, created_at TEXT,
  UNIQUE (session_id, checkpoint_number)
);
CREATE INDEX idx_checkpoints_session ON checkpoints (session_id);

CREATE TABLE session_files (
  id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL REFERENCES sessions (id),
  file_path TEXT NOT NULL, tool_name TEXT, turn_index INTEGER, first_seen_at TEXT,
  UNIQUE (session_id, file_path)
);

CREATE TABLE session_refs (
  id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL REFERENCES sessions (id),
  ref_type TEXT NOT NULL, ref_value TEXT NOT NULL, turn_index INTEGER, created_at TEXT,
  UNIQUE (session_id, ref_type, ref_value)
);

CREATE VIRTUAL TABLE search_index USING fts5 (content, session_id UNINDEXED, source_type UNINDEXED, source_id UNINDEXED);
