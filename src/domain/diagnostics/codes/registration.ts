export const registrationCodes = {
  registration_invalid: ["A registration has the wrong shape, and is refused.", "Correct the member that is named."],
  registration_undeclared: ["The manifest's `contracts` do not list this registration.", "Add it to the manifest."],
  registration_not_granted: ["The config does not grant this registration.", "Set the key that is named."],
  registration_duplicate: ["The name is taken.", "Rename it, or disable one of the two plugins."],
  registration_late: ["A registration came after `register` had ended.", "Register before `register` returns."],
  registration_inactive: ["The registration is accepted, but nothing in Chela uses it.", "See the compatibility page."],
  hook_unknown: ["No hook has this name.", "Use the name that is suggested."],
  hook_failed: [
    "A handler, policy or middleware threw or gave an answer that cannot be used.",
    "See the position given.",
  ],
  hook_timeout: ["A handler, policy or middleware ran out of time.", "Raise `plugins.entries.<id>.hooks.timeoutMs`."],
  command_failed: ["A plugin's CLI command, or its registrar, failed.", "See the position given."],
} as const;
