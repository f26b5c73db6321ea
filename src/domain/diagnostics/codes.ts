import { approvalCodes } from "./codes/approval.js";
import { httpCodes } from "./codes/http.js";
import { installCodes } from "./codes/install.js";
import { operationCodes } from "./codes/operation.js";
import { setupCodes } from "./codes/setup.js";
import { telemetryCodes } from "./codes/telemetry.js";

/** Every stable code, with what it means and the usual remedy. `docs/errors.md` is made from this table. */
export const codes = {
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
  config_env_missing: ["A `${NAME}` reference names a variable that is unset or empty.", "Set the variable."],
  config_unknown_id: ["The config names a plugin or channel that was not found.", "Add the plugin, or remove the key."],
  config_read_only: [
    "A plugin tried to write a config that is OpenClaw's, included from another file, or not a file.",
    "Give Chela a config file of its own with `--config`.",
  ],
  config_write_failed: ["The config file could not be written.", "Check the disk and the file's permissions."],
  secret_unresolved: ["A `SecretRef` could not be resolved.", "Check the reference and `secrets.providers`."],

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

  tool_not_found: ["No such tool, or the tool policy hides it.", "See `chela tools list` and `chela plugins doctor`."],
  tool_arguments_invalid: ["The arguments break the tool's schema.", "Correct the field that the message names."],
  tool_blocked: ["A policy or hook blocked the call, or failed and so blocked it.", "See the plugin that is named."],
  tool_approval_required: [
    "A policy or hook asked for approval, and nobody can give it.",
    "Change that plugin's rule.",
  ],
  tool_failed: ["The tool threw.", "See the host's log."],
  tool_schema_invalid: ["The tool's `parameters` or `outputSchema` is not a usable schema.", "Correct the schema."],
  tool_output_invalid: ["The result's `details` break the tool's `outputSchema`.", "Correct the tool or its schema."],
  tool_factory_failed: ["A tool factory threw. Its tools are left out.", "See the position given."],
  request_invalid: [
    "A request, a command line or a call to the host cannot be understood.",
    "Correct what the message names.",
  ],

  gateway_auth_missing: [
    "The gateway has no token or password, or would listen beyond loopback without one.",
    "Set `gateway.auth.token`, or pass `--token`.",
  ],
  gateway_listen_failed: ["The gateway cannot listen on its address.", "Choose another `--port`."],
  host_closed: ["The host was closed before or during the call.", "Make the call on an open host."],
  host_suspended: ["The gateway is suspended, and admits no new work.", "Try again once it has been resumed."],
  plugin_unloaded: [
    "The call's plugin was reloaded or disabled, and the call outlasted the drain.",
    "Make the call again, or raise `gateway.drainTimeoutMs`.",
  ],
  suspension_conflict: ["Another suspension holds the gateway.", "Wait for it to be resumed or to expire."],
  service_failed: [
    "A service, an advertisement or a clean-up threw, ran out of time or reported a failure.",
    "See the position given, then reload the plugin.",
  ],
  service_event_invalid: [
    "A service emitted an event with a bad name, scope or payload, or after it had stopped.",
    "Correct the call that the message names.",
  ],
  reload_failed: [
    "A plugin's new code or config could not be put in force. What was serving still is.",
    "Mend what the message names, and reload again.",
  ],
  reload_loop: [
    "A plugin edits the config as the gateway starts, or each time it is reloaded, so its last edit was not acted on.",
    "Mend the plugin, or give that key a `noopPrefixes` rule.",
  ],
  restart_required: ["A changed config key takes effect only at a restart.", "Restart the gateway."],
  ...approvalCodes,
  ...installCodes,
  ...setupCodes,
  ...telemetryCodes,
  ...httpCodes,
  ...operationCodes,
} as const satisfies Record<string, readonly [meaning: string, remedy: string]>;

export type Code = keyof typeof codes;
