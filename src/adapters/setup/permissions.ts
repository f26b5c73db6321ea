import { chmodSync, statSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { childrenOf, type Path } from "../../domain/data.js";
import { type Guarded, type GuardedKind, permissionFindings, tightened } from "../../domain/setup/permission-checks.js";
import { messageOf } from "../../domain/text.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Environment } from "../../services/ports/environment.js";

const pathsIn = (value: unknown, at: Path = []): ReadonlyArray<Path> => [
  at,
  ...childrenOf(value).flatMap(([key, child]) => pathsIn(child, [...at, key])),
];

const look =
  (kind: GuardedKind) =>
  (path: string | undefined): ReadonlyArray<Guarded> =>
    Either.getOrElse(
      Either.try(() => (path ? [{ kind, path, mode: statSync(path).mode & 0o7777 }] : [])),
      () => [],
    );

/** Those that exist, with links followed. Windows has no such permission bits. */
export const guardedPaths: Effect.Effect<ReadonlyArray<Guarded>, never, Environment | HostConfig> = Effect.gen(
  function* () {
    if (process.platform === "win32") return [];
    const { stateDir, configDir, resolvePath } = yield* Environment;
    const { file, revision, settings } = yield* HostConfig;
    const included = new Set(pathsIn(revision.value).map((path) => revision.locate(path)?.file));
    included.delete(file);
    const keyPath = settings.gateway?.tls?.keyPath;
    const key = keyPath ? resolvePath(configDir, keyPath) : join(stateDir, "gateway", "tls", "gateway-key.pem");
    return [
      ...look("state_dir")(stateDir),
      ...look("config")(file),
      ...[...included].flatMap(look("config_include")),
      ...look("tls_key")(key),
    ];
  },
);

export interface ChmodAction {
  readonly kind: "chmod";
  readonly path: string;
  readonly mode: number;
  readonly ok: boolean;
  readonly error?: string;
}

const tighten = (guarded: Guarded): ChmodAction => {
  const action = { kind: "chmod", path: guarded.path, mode: tightened(guarded) } as const;
  try {
    chmodSync(action.path, action.mode);
    return { ...action, ok: true };
  } catch (error) {
    return { ...action, ok: false, error: messageOf(error) };
  }
};

/** Mends the permissions that the audit would report, and nothing else. The answer has OpenClaw's keys. */
export const fixPermissions = Effect.gen(function* () {
  const actions = (yield* guardedPaths).filter((guarded) => permissionFindings(guarded).length > 0).map(tighten);
  return {
    ok: actions.every(({ ok }) => ok),
    stateDir: (yield* Environment).stateDir,
    configPath: (yield* HostConfig).file,
    configWritten: false,
    changes: [],
    actions,
    errors: actions.flatMap(({ error }) => error ?? []),
  };
});
