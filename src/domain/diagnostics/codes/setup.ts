export const setupCodes = {
  setup_module_failed: [
    "A plugin's setup module could not be loaded, so its config migrations and probes did not run.",
    "See the position given.",
  ],
  config_migration_failed: [
    "A config migration threw, hung, or gave a config that would be refused. Its changes are left out.",
    "Correct the plugin, or change the config by hand.",
  ],
  auto_enable_probe_failed: [
    "An auto-enable probe threw, hung, or gave no valid answer. It enables nothing.",
    "Correct the plugin, or enable it in the config.",
  ],
  migration_provider_not_found: ["No enabled plugin has that migration provider.", "See `chela migrate list`."],
  migration_conflict: ["The plan would replace what exists. Nothing was changed.", "Pass `--overwrite`, or `--item`."],
  migration_failed: ["A migration provider threw, or gave a malformed answer.", "See the position given."],
  backup_failed: ["The backup could not be written, so nothing was changed.", "Make its folder writable."],
} as const;
