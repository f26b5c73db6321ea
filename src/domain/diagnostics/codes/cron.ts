export const cronCodes = {
  cron_job_invalid: ["A job is malformed, or asks for something that Chela lacks.", "Correct the field that is named."],
  cron_job_not_found: ["No job has that id.", "See `chela cron list --all`."],
  cron_job_changed: ["The job was edited after the caller read it.", "Read it again, and repeat the edit."],
  cron_limit: ["The store has as many jobs, or the session as many system events, as it may.", "Remove some."],
  cron_job_disabled: ["A job failed ten times in a row, and was disabled.", "Mend the cause, and enable it."],
  cron_failed: ["The scheduler itself failed.", "See the host's log."],
} as const;
