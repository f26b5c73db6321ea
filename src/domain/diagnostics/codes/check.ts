export const checkCodes = {
  check_incomplete: [
    "`plugins check` could not check a part of the plugin, through no fault of the plugin's.",
    "Supply what the message names, or check that part on OpenClaw.",
  ],
  check_timeout: ["A step of `plugins check` did not end in time.", "Mend what waits or loops, or raise `--timeout`."],
  check_flood: ["The plugin printed too much, or took too much memory.", "Mend what prints or grows without end."],
  check_process_left: [
    "A process that the plugin started was still running after its host had closed.",
    "Start it in a service, and end it in that service's `stop`.",
  ],
  check_report_failed: ["The JUnit file could not be written.", "Give `--junit` a path that you can write to."],
  package_file_unpublished: [
    "`npm pack` would leave out a file that the plugin needs.",
    "Add it to `files` in package.json.",
  ],
  plugin_deprecated: ["The plugin uses a form that still works, and is deprecated.", "Use the form that is named."],
  target_unsupported: [
    "The OpenClaw release that `--target` names would refuse the plugin, or drop a part of it.",
    "Make the change that the message names.",
  ],
} as const;
