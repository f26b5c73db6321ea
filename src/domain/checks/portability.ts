/** The warnings: what is deprecated, what works on Chela alone, and what one OpenClaw release would make of a plugin. */
import type { OpenClawPluginCommandDefinition } from "../contract/commands.js";
import { getIn } from "../data.js";
import type { Location, Problem } from "../diagnostics/diagnostic.js";
import { hooks, isHookName } from "../hooks/table.js";
import { entryKey } from "../plugins/enablement.js";
import { NOT_PORTABLE, removedImport, type Unportable } from "../plugins/gaps.js";
import { declared, type Manifest } from "../plugins/manifest.js";
import type { Method, Registration } from "../registrations/row.js";
import type { Loaded } from "../registrations/snapshot.js";
import { aliasFor, rowFor } from "../registrations/table.js";
import type { Release } from "./releases.js";

/** A package or an SDK subpath that one of the plugin's own files imports. */
export interface Import {
  readonly specifier: string;
  readonly location: Location;
}

interface Subject {
  readonly manifest: Manifest;
  readonly inManifest: (key: string) => Location | undefined;
  /** The names that an install fetches. */
  readonly dependencies: ReadonlyArray<string>;
  readonly imports: ReadonlyArray<Import>;
  readonly registrations: ReadonlyArray<Registration>;
  /** The host's own `plugin_not_portable` warnings. */
  readonly warnings: ReadonlyArray<Problem>;
}

const deprecated = (what: string, fix: string, location?: Location): Problem => ({
  code: "plugin_deprecated",
  message: `${what} is deprecated.`,
  fix,
  location,
});

const namesPiMain = ({ method, args }: Registration): boolean =>
  method === "registerCommand" &&
  ((args[0] as OpenClawPluginCommandDefinition).agentPromptGuidance ?? []).some(
    (entry) => typeof entry !== "string" && entry.surfaces?.includes("pi_main"),
  );

export const deprecations = ({ draft }: Loaded): ReadonlyArray<Problem> => [
  ...[...draft.flatCalls].map(([name, { group, location }]) =>
    deprecated(`api.${name}`, `Call api.${group}.${name}.`, location),
  ),
  ...(draft.hasEntryKind ? [deprecated("The entry's kind", "Have kind in openclaw.plugin.json alone.")] : []),
  ...draft.registrations
    .filter(namesPiMain)
    .map(({ names }) => deprecated(`The surface "pi_main" of the command ${names[0]}`, 'Use "openclaw_main".')),
  ...draft.registrations
    .filter(({ method, args }) => method === "registerControlUiDescriptor" && !getIn(args[0], ["label"]))
    .map(({ names }) => deprecated(`The name of the descriptor ${names[0]}`, "Call it label.")),
];

const SDK = /^(@?(?:openclaw|clawdbot|moltbot)|chela)\/plugin-sdk(?:\/(.+?))?(?:\.js)?$/;

/** The imports that would fail on a release, each with the reason, which completes "It imports x, which". */
const failingImports = ({ imports, dependencies }: Subject, { subpaths }: Release) =>
  imports.flatMap((found) => {
    const [, scope, subpath = ""] = SDK.exec(found.specifier) ?? [];
    if (/^typebox(?:\/|$)/.test(found.specifier) && !dependencies.includes("typebox")) {
      return [{ ...found, why: "is not among its dependencies", fix: "Add typebox to dependencies in package.json." }];
    }
    if (scope === undefined) return [];
    if (!scope.endsWith("openclaw")) {
      const fix = `Import from openclaw/plugin-sdk/${subpath || "core"}, which Chela serves too.`;
      return [{ ...found, why: "is not the SDK's name on OpenClaw", fix }];
    }
    if (subpaths.has(subpath)) return [];
    const fix = "Import from a subpath that the release exports, such as openclaw/plugin-sdk/core.";
    return [{ ...found, why: "is not exported", fix }];
  });

/** The host also warns of imports, but without their place, and whatever the target. */
const otherWarnings = ({ warnings, imports }: Subject): ReadonlyArray<Problem> =>
  warnings.filter(
    ({ message }) => !imports.some(({ specifier }) => message.includes(removedImport(specifier).message)),
  );

/** With no target: what would not work on `today`'s OpenClaw. */
export const portability = (subject: Subject, today: Release): ReadonlyArray<Problem> => [
  ...failingImports(subject, today).map(
    ({ specifier, why, fix, location }): Problem => ({
      code: "plugin_not_portable",
      message: `It imports "${specifier}", which ${why}. That fails on today's OpenClaw.`,
      fix,
      location,
    }),
  ),
  ...otherWarnings(subject),
];

/** What does nothing unless the gateway loads the plugin as it starts. */
const NEEDS_START: ReadonlyArray<Method> = [
  "on",
  "registerHook",
  "registerService",
  "registerHttpRoute",
  "registerHttpHandler",
  "registerGatewayMethod",
  "registerCommand",
];

/** A channel, a slot or a config path starts a plugin once the operator has set it up. */
const starts = (manifest: Manifest, { startsFor }: Release): boolean =>
  Boolean(
    manifest.activation?.onStartup ||
      manifest.activation?.onCapabilities?.includes("hook") ||
      getIn(manifest.activation, ["onConfigPaths", 0]) ||
      manifest.channels?.length ||
      manifest.kind ||
      startsFor.some((key) => declared(manifest, key)?.length),
  );

/** Problems as what a release does. `outcome` completes "OpenClaw 2026.9.6". */
export const refusedBy =
  ({ version }: Release) =>
  (what: string, outcome: string, fix: string, location?: Location): Problem => ({
    code: "target_unsupported",
    message: `${what} OpenClaw ${version} ${outcome}.`,
    fix,
    location,
  });

const NEWER = "Ask for a later release in openclaw.compat.pluginApi.";

/** What one release would drop or refuse. A warning of the host's that it has no fact for stays as it is. */
export const onTarget = (subject: Subject, release: Release): ReadonlyArray<Problem> => {
  const { manifest, registrations, inManifest } = subject;
  const refused = refusedBy(release);
  const methods = [...new Set(registrations.map(({ calledAs }) => calledAs))];
  const heard = [...new Set(registrations.flatMap(({ method, names }) => (method === "on" ? names : [])))];
  const lacking = methods.filter((method) => release.lacksMethods.includes(method));
  const ignored = heard.filter((name) => release.ignoresHooks.includes(name));
  const gated = heard.filter((name) => release.conversationHooks.includes(name));
  const idle = starts(manifest, release) ? [] : methods.filter((method) => NEEDS_START.includes(method));
  const told = [...lacking.map((method) => `method ${method}`), ...ignored.map((name) => `hook ${name}`)];
  return [
    ...failingImports(subject, release).map(({ specifier, why, fix, location }) =>
      refused(`It imports "${specifier}", which ${why}.`, "fails at that import", fix, location),
    ),
    ...lacking.map((method) => {
      const { replacedBy } = aliasFor(method) ?? rowFor(method);
      return refused(
        `It calls api.${method}.`,
        "lacks it, so the call throws unless the plugin looks first",
        replacedBy ? `Use ${replacedBy}.` : NEWER,
      );
    }),
    ...ignored.map((name) => {
      const replacedBy = isHookName(name) && hooks[name].replacedBy;
      return refused(`It has the hook ${name}.`, "ignores it", replacedBy ? `Use ${replacedBy}.` : NEWER);
    }),
    ...gated.map((name) =>
      refused(
        `It has the hook ${name}.`,
        "drops it unless the operator grants conversation access",
        `Tell your users to set ${entryKey(manifest.id, "hooks", "allowConversationAccess")} to true.`,
      ),
    ),
    ...(idle.length === 0
      ? []
      : [
          refused(
            "Its manifest does not ask for it to be started.",
            `does not load it when the gateway starts, so ${idle.map((method) => `api.${method}`).join(", ")} would have no effect`,
            'Put "activation": { "onStartup": true } in openclaw.plugin.json.',
            inManifest("activation"),
          ),
        ]),
    ...registrations
      .filter(({ method }) => method === "registerWorkerProvider")
      .flatMap(({ args, names }) =>
        release.workerMethods
          .filter((name) => typeof Reflect.get(args[0] as object, name) !== "function")
          .map((name) => refused(`The worker provider ${names[0]} has no ${name}.`, "drops it", `Add ${name}.`)),
      ),
    ...otherWarnings(subject)
      .filter(({ topic = "" }) => !told.includes(topic))
      .map((warning) => {
        const outcome = release.refuses[warning.topic as Unportable];
        return outcome
          ? refused(warning.message.replace(NOT_PORTABLE, ""), outcome, warning.fix, warning.location)
          : warning;
      }),
  ];
};
