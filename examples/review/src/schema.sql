CREATE TABLE contexts (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    comments_on INTEGER NOT NULL
);

CREATE TABLE comments (
    id TEXT PRIMARY KEY,
    context TEXT NOT NULL REFERENCES contexts,
    author TEXT NOT NULL,
    file TEXT NOT NULL,
    line INTEGER NOT NULL,
    text TEXT NOT NULL,
    resolved INTEGER NOT NULL DEFAULT 0
);

CREATE INDEX comments_by_context ON comments (context);

CREATE TABLE audit (
    time TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    account TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT,
    outcome TEXT NOT NULL,
    error TEXT
);

-- Each account's calls in its current minute.
CREATE TABLE usage (account TEXT PRIMARY KEY, calls INTEGER NOT NULL, ends INTEGER NOT NULL);

-- Counts changes, so that a page hears of one made through any server.
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO revision VALUES (0);
CREATE TRIGGER switched AFTER UPDATE ON contexts BEGIN UPDATE revision SET number = number + 1; END;
CREATE TRIGGER added AFTER INSERT ON comments BEGIN UPDATE revision SET number = number + 1; END;
CREATE TRIGGER resolved AFTER UPDATE ON comments BEGIN UPDATE revision SET number = number + 1; END;
CREATE TRIGGER deleted AFTER DELETE ON comments BEGIN UPDATE revision SET number = number + 1; END;

INSERT INTO contexts VALUES
    ('retry-uploads', 'Retry failed uploads', 1),
    ('search-page', 'Highlight search results', 1),
    ('bump-deps', 'Update dependencies', 0);

INSERT INTO comments VALUES
    ('c-1', 'retry-uploads', 'sample', 'src/upload.rs', 42, 'This retries forever when the server answers 400. Give up on client errors.', 0),
    ('c-2', 'retry-uploads', 'sample', 'src/upload.rs', 57, 'Add jitter to the delay, or every client will come back at the same moment.', 0),
    ('c-3', 'retry-uploads', 'sample', 'README.md', 12, 'Say how many attempts are made.', 1),
    ('c-4', 'search-page', 'sample', 'web/results.js', 18, 'Searching for <img src=x onerror=alert(1)> runs it. Use textContent here.', 0),
    ('c-5', 'search-page', 'sample', 'web/results.css', 7, 'The highlight is unreadable in dark mode.', 0),
    ('c-6', 'bump-deps', 'sample', 'Cargo.toml', 9, 'This release raises the minimum Rust version.', 0);
