export const configCodes = {
  config_unreadable: [
    "The config file, or a file that it includes, cannot be read.",
    "Check the path and its permissions.",
  ],
  config_syntax: ["The config is not valid JSON5.", "Correct the file at the position given."],
  config_invalid: ["A config key has a value that cannot be used.", "Correct the key that the message names."],
  config_unsupported: [
    "A key restricts access in a way that Chela does not enforce, so it will not start.",
    "Remove the key, or give Chela a config of its own.",
  ],
  config_ignored: [
    "A key turns on a feature that Chela lacks, such as `broadcast` or a channel's `execApprovals`.",
    "Remove the key, unless OpenClaw reads this config too.",
  ],
  config_env_missing: ["A `${NAME}` reference names a variable that is unset or empty.", "Set the variable."],
  config_unknown_id: ["The config names a plugin or channel that was not found.", "Add the plugin, or remove the key."],
  config_read_only: [
    "A config cannot be written, since it is OpenClaw's, included from another file, or not a file.",
    "Give Chela a config file of its own with `--config`.",
  ],
  config_conflict: [
    "A plugin's settings were changed after an editor had read them.",
    "Read them again, and repeat the change.",
  ],
  config_write_failed: ["The config file could not be written.", "Check the disk and the file's permissions."],
  secret_unresolved: ["A `SecretRef` could not be resolved.", "Check the reference and `secrets.providers`."],
} as const;
