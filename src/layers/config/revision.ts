import * as Either from "effect/Either";
import { clashingAgents, type Folder, foldersOf, rosterOf } from "../../domain/config/agents.js";
import { isAccessRule, misspeltRules, unenforced } from "../../domain/config/restrictions.js";
import { PluginEntry, Settings } from "../../domain/config/settings.js";
import { unserved } from "../../domain/config/unserved.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { copyData, formatIssues, formatPath, isRecord } from "../../domain/data.js";
import { decode, excessKeys } from "../../domain/decode.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { ConfigError } from "../../domain/errors.js";
import type { Revision } from "../../services/host/host-config.js";
import type { ConfigDocument } from "../../services/ports/config-source.js";
import type { Environment } from "../../services/ports/environment.js";

const decodeSettings = (value: unknown, locate: ConfigDocument["locate"]): Either.Either<Settings, ConfigError> =>
  decode(Settings, copyData(value)).pipe(
    Either.filterOrLeft((settings) => clashingAgents(settings).length === 0, clashingAgents),
    Either.mapLeft((issues) => {
      const location = locate(issues[0]?.path ?? []);
      return ConfigError.from({
        code: "config_invalid",
        message: `${formatIssues(issues)}.`,
        fix: "Correct the config.",
        location,
      });
    }),
  );

/** A plugin must not leave behind a config that the next start would refuse. */
export const checkEdit = (before: OpenClawConfig, after: OpenClawConfig): Either.Either<unknown, ConfigError> => {
  const refusals = (value: OpenClawConfig) => unenforceableIn({ value, unresolved: [], locate: () => undefined });
  const added = refusals(after).find(({ message }) => !refusals(before).some((old) => old.message === message));
  return added ? Either.left(ConfigError.from(added)) : decodeSettings(after, () => undefined);
};

const unenforceableIn = ({ value, unresolved, locate }: ConfigDocument): Revision["unenforceable"] => [
  ...unenforced(value).map(({ path, what }) => ({
    code: "config_unsupported" as const,
    message: `${formatPath(path)} asks for ${what}, which Chela does not enforce.`,
    fix: `Remove ${formatPath(path)}, or give Chela a config of its own with --config.`,
    location: locate(path),
  })),
  ...misspeltRules(value).map(({ path, meant }) => ({
    code: "config_invalid" as const,
    message: `${formatPath(path)} is not a key, so it would restrict nothing.`,
    fix: `Did you mean "${meant}"?`,
    location: locate(path),
  })),
  ...unresolved.filter(({ path }) => isAccessRule(value, path)).map((reference) => unsetVariable(reference, locate)),
];

const unsetVariable = (
  { path, variable }: ConfigDocument["unresolved"][number],
  locate: ConfigDocument["locate"],
): Problem => ({
  code: "config_env_missing",
  message: `${formatPath(path)} refers to the variable ${variable}, which is unset or empty.`,
  fix: `Set ${variable}.`,
  location: locate(path),
});

const warningsIn = ({ value, unresolved, locate }: ConfigDocument): Revision["warnings"] =>
  [
    ...unresolved.map((reference) => unsetVariable(reference, locate)),
    ...unserved(value).map(({ path, instead }) => ({
      code: "config_ignored" as const,
      message: `Chela does not act on ${formatPath(path)}. ${instead}`,
      fix: `Remove ${formatPath(path)}, unless OpenClaw reads this config too.`,
      location: locate(path),
    })),
  ].map((problem) => ({ level: "warn", ...problem }));

export const understand = (
  document: ConfigDocument,
  environment: Environment["Type"],
): Either.Either<Revision, ConfigError> =>
  Either.map(decodeSettings(document.value, document.locate), (settings) => {
    const { value } = document;
    const resolve = ({ from, path }: Folder): string => environment.resolvePath(environment[from], path);
    return {
      ...document,
      settings,
      roster: rosterOf(settings),
      foldersOf: (agentId, config) => {
        const given = config ? Either.getOrElse(decode(Settings, config), () => settings) : settings;
        const folders = foldersOf(given, agentId);
        return { workspaceDir: resolve(folders.workspace), agentDir: resolve(folders.agent) };
      },
      unenforceable: unenforceableIn(document),
      warnings: warningsIn(document),
      ignoredKeys: () => [
        ...excessKeys(Settings, value),
        ...Object.entries(settings.plugins?.entries ?? {})
          .filter(([, entry]) => isRecord(entry))
          .flatMap(([id, entry]) => excessKeys(PluginEntry, entry).map((path) => ["plugins", "entries", id, ...path])),
      ],
      amend: (next) =>
        Either.flatMap(checkEdit(value, next), () => understand({ ...document, value: copyData(next) }, environment)),
    };
  });
