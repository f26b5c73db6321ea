import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { asSecretRef } from "../../domain/config/secret-ref.js";
import { startsWith } from "../../domain/data.js";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import { ConfigError } from "../../domain/errors.js";
import type { StoreLink } from "../../domain/storage/link.js";
import { StorageError } from "../../domain/storage/records.js";
import { passwordsIn } from "../../domain/storage/server-url.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Secrets } from "../../services/ports/secrets.js";
import type { Store } from "../../services/ports/storage.js";

const URL_PATH = ["storage", "url"];

const refuse = (problem: Problem): Effect.Effect<never, ConfigError, HostConfig> =>
  Effect.flatMap(HostConfig, ({ locate }) => ConfigError.from({ ...problemOf(problem), location: locate(URL_PATH) }));

/** `storage.url`, with its reference resolved. Its password is from then on known to the redactor. */
export const resolveStoreUrl: Effect.Effect<string, ConfigError, HostConfig | Reporter | Secrets> = Effect.gen(
  function* () {
    const { settings, unresolved } = yield* HostConfig;
    const { variable } = unresolved.find(({ path }) => startsWith(path, URL_PATH)) ?? {};
    if (variable) {
      const message = `storage.url refers to the variable ${variable}, which is unset or empty.`;
      return yield* refuse({ code: "config_env_missing", message, fix: `Set ${variable}.` });
    }
    const ref = asSecretRef(settings.storage?.url);
    const url = ref ? yield* (yield* Secrets).resolve(ref, settings.secrets) : String(settings.storage?.url);
    (yield* Reporter).concealWhile(passwordsIn(url));
    return url;
  },
);

/** A command that never needs the store, such as a gateway's client, works without the database's URL or password. */
const unusableStore = (problem: Problem): Store => {
  const refusal = new StorageError(problemOf(problem));
  const refused = () => Effect.fail(refusal);
  const link: StoreLink = {
    open: async () => refusal,
    id: () => "",
    others: () => [],
    isUp: () => false,
    tally: { statements: 0, outages: 0 },
    send: () => {},
    listen: () => () => {},
  };
  return { isSynchronous: true, get: refused, list: refused, count: refused, commit: refused, claim: refused, link };
};

export const storeOnServer = (
  onServer: NonNullable<Store["onServer"]>,
): Effect.Effect<Store, never, HostConfig | Reporter | Scope.Scope | Secrets> =>
  Effect.gen(function* () {
    const { settings } = yield* HostConfig;
    const reporter = yield* Reporter;
    const url = yield* resolveStoreUrl;
    /** The remedies that have been logged in this outage. */
    const told = new Set<string>();
    const onTrouble = (trouble: Problem | undefined): void => {
      if (trouble && !told.has(trouble.fix)) reporter.incident({ ...problemOf(trouble), level: "error" });
      if (!trouble && told.size > 0) reporter.log({ level: "info", source: "host", message: "The database is back." });
      if (trouble) told.add(trouble.fix);
      else told.clear();
    };
    return yield* onServer({ ...settings.storage, url }, onTrouble);
  }).pipe(Effect.catchAll((problem) => Effect.succeed(unusableStore(problem))));

/** A server that is away does not stop a start. One that turns the host down does. */
export const join = (link: StoreLink): Effect.Effect<void, ConfigError, HostConfig> =>
  Effect.flatMap(Effect.interruptible(Effect.promise(link.open)), (refusal) =>
    refusal ? refuse(refusal) : Effect.void,
  );
