export const installCodes = {
  install_source_invalid: [
    "What was given is not an npm package, a tarball or a folder that can be installed.",
    "Correct what the message names.",
  ],
  install_fetch_failed: ["npm could not fetch the plugin or its dependencies.", "Check the name and npm's settings."],
  install_too_large: ["The package is past a limit on size or files.", "Unpack it yourself, and use `--link`."],
  install_mismatch: [
    "The package has another id or other contents than were expected.",
    "Review it, and install it with `--force`.",
  ],
  install_exists: ["A plugin with this id is installed.", "Use `plugins update`, or `--force`."],
  install_not_tracked: [
    "The plugin was not put there by `plugins install`.",
    "Disable it, or change its files by hand.",
  ],
  install_blocked: ["The install policy or a `before_install` handler refused.", "See the reason given."],
  install_policy_warning: [
    "The install policy warned, and nobody accepted the warning.",
    "Review it, and pass `--acknowledge-install-policy-warning`.",
  ],
  install_policy_failed: [
    "The install policy is on, but could not be run or gave no decision.",
    "Mend `security.installPolicy` or its command.",
  ],
  install_busy: ["Another command is changing the installed plugins.", "Try again when it has ended."],
  install_write_failed: ["The state folder could not be written.", "Check the disk and the folder's permissions."],
  install_records_invalid: [
    "`installs.json` is damaged, or was written by a newer Chela. It is left untouched.",
    "Upgrade Chela, or restore the file.",
  ],
  plugin_not_allowed: [
    "`plugins.enabled`, `plugins.allow` or `plugins.deny` rules the plugin out.",
    "Change the key that is named.",
  ],
} as const;
