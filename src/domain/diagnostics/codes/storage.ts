export const storageCodes = {
  storage_claim_lost: ["Another host has taken over the session or job, so this one may not write.", "Try again."],
  storage_full: ["The disk that holds the store is full.", "Free some space, and try again."],
  storage_locked: [
    "Another program has kept the store locked for over 5 seconds.",
    "End that program's transaction, such as one left open in a SQLite shell, and try again.",
  ],
  storage_not_synchronous: [
    "A plugin made a call that must answer at once, and the host's store has to wait.",
    "Use the form of the call that returns a promise.",
  ],
  storage_read_only: [
    "This user may not open or write the store.",
    "Give this user the state folder and its files, or set CHELA_STATE_DIR to a folder that it can write.",
  ],
  storage_too_new: [
    "The store was written by a newer Chela. It is left as it is.",
    "Upgrade Chela, or set CHELA_STATE_DIR to another folder.",
  ],
  storage_foreign: [
    "The file in the store's place is not a Chela store. It is left as it is.",
    "Move the file away, or set CHELA_STATE_DIR to another folder.",
  ],
  storage_damaged: [
    "The store is damaged. Nothing more is written to it.",
    "Stop Chela, then restore a backup, or move the file away to start with an empty store.",
  ],
  storage_failed: [
    "The store could not be read or written, for a reason that the message gives.",
    "Check the state folder and its disk, and try again.",
  ],
  storage_unavailable: [
    "The database cannot be reached, so the work was refused. The host keeps trying to connect.",
    "Try again shortly. If it lasts, check the database server.",
  ],
  storage_outcome_unknown: [
    "The database went away during a write, and could not be asked in time whether it has stored it.",
    "Once the database is back, look whether the change is there before you make it again.",
  ],
  storage_url_invalid: [
    "The config's storage.url is not a PostgreSQL URL that Chela can use.",
    "Write it as postgres://user:password@host:5432/database, and percent-encode each @, /, ?, #, & and % in the password.",
  ],
  storage_denied: [
    "The database server turned the host down: for its password, its privileges or TLS, or the database does not exist.",
    "Correct storage.url, or the server's set-up, as the message says.",
  ],
  storage_unsupported: [
    "The database's server is too old, its encoding is not UTF-8, or a pooler shares its connections.",
    "Use PostgreSQL 14 or later and a UTF-8 database, with no transaction pooler in between.",
  ],
  storage_closed: ["The store was used after its host had closed.", "Make the call on an open host."],
  storage_record_invalid: [
    "A record's value is not JSON, its key is not valid Unicode, or its rank or expiry is not a usable number.",
    "Correct what the message names.",
  ],
} as const;
