export const pluginCodes = {
  plugin_path_missing: ["A plugin path does not exist, or holds no plugin.", "Correct the path."],
  plugin_path_unsafe: [
    "A plugin's entry leaves its folder, or others could have written it.",
    "Keep entries inside the package, owned by you and not world-writable.",
  ],
  manifest_missing: ["The plugin has no `openclaw.plugin.json`.", "Add one with `id` and `configSchema`."],
  manifest_invalid: ["The manifest is not valid JSON5, or a field is wrong.", "Correct it at the position given."],
  package_invalid: [
    "`package.json` is broken, or names an entry that is not there.",
    "Build the package, or correct its `openclaw` block.",
  ],
  plugin_incompatible: ["The plugin asks for a newer or different plugin API.", "Install a release that fits."],
  plugin_shadowed: ["Another plugin with the same id takes precedence.", "Remove one of the two."],
  plugin_dependency_missing: ["A plugin in `requiresPlugins` is not enabled.", "Add and enable that plugin."],
  plugin_config_invalid: ["The plugin's config breaks its schema.", "Correct the field that the message names."],
  plugin_import_failed: [
    "The plugin's entry could not be imported.",
    "See the position given; install its dependencies.",
  ],
  plugin_entry_invalid: [
    "The entry exports no `register`, or its id is not the manifest's.",
    "Export `definePluginEntry({ id, register })` by default.",
  ],
  plugin_kind_mismatch: ["The entry's `kind` is not the manifest's.", "Keep `kind` in the manifest only."],
  plugin_register_failed: ["`register` threw, rejected or took over 10 seconds.", "See the position given."],
  plugin_required: ["A required plugin cannot serve, so the host does not either.", "Mend that plugin."],
  plugin_not_found: ["No plugin has this id.", "See `chela plugins list`."],
  plugin_not_portable: [
    "The plugin leans on something that OpenClaw has removed or refuses. Chela accepts it.",
    "Make the change that the message names.",
  ],
  plugin_crashed: [
    "Plugin code threw outside any call from the host, or ended the process.",
    "See the position given.",
  ],
  sdk_symbol_missing: [
    "The plugin uses an SDK export that Chela lacks. Only code that calls it fails.",
    "See the compatibility page.",
  ],
  sdk_no_host: ["An SDK function that needs a host was called outside one.", "Call it from `register` or a handler."],
} as const;
