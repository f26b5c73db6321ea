import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { copyData, formatPath, getIn, type Path, sameData, setIn } from "../../domain/data.js";
import { type ConfigError, HostUnavailable } from "../../domain/errors.js";
import { HostConfig } from "../../services/host/host-config.js";
import { ConfigSource } from "../../services/ports/config-source.js";
import { Environment } from "../../services/ports/environment.js";
import { checkEdit, understand } from "./revision.js";

export const hostConfigLayer: Layer.Layer<HostConfig, ConfigError, ConfigSource | Environment> = Layer.scoped(
  HostConfig,
  Effect.gen(function* () {
    const source = yield* ConfigSource;
    const environment = yield* Environment;
    const reread = Effect.flatMap(source.read, (document) => understand(document, environment));
    let revision = yield* reread;
    let closed = false;
    let edits = 0;
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        closed = true;
      }),
    );
    const editing = yield* Effect.makeSemaphore(1);
    const revealed = new Map<string, { readonly path: Path; readonly secret: string }>();

    // Plugins may change the object that they are shown, so edits are measured against one that they never see.
    let stored = revision.value;
    let shown: OpenClawConfig | undefined;
    const store = (next: OpenClawConfig): void => {
      stored = next;
      shown = undefined;
    };
    const current = (): OpenClawConfig => {
      shown ??= copyData(stored);
      return shown;
    };
    const reveal = (path: Path, secret: string): void => {
      revealed.set(formatPath(path), { path, secret });
      store(setIn(stored, path, secret) as OpenClawConfig);
    };

    return {
      file: source.file,
      get revision() {
        return revision;
      },
      get settings() {
        return revision.settings;
      },
      get roster() {
        return revision.roster;
      },
      get unresolved() {
        return revision.unresolved;
      },
      get unenforceable() {
        return revision.unenforceable;
      },
      get warnings() {
        return revision.warnings;
      },
      locate: (path) => revision.locate(path),
      foldersOf: (agentId, config) => revision.foldersOf(agentId, config),
      ignoredKeys: () => revision.ignoredKeys(),
      reread,
      adopt: (next) => {
        const standing = [...revealed.values()].filter(({ path }) =>
          sameData(getIn(revision.value, path), getIn(next.value, path)),
        );
        revision = next;
        revealed.clear();
        store(next.value);
        for (const { path, secret } of standing) reveal(path, secret);
      },
      current,
      reveal,
      edits: () => edits,
      update: (edit) =>
        editing.withPermits(1)(
          Effect.gen(function* () {
            const before = stored;
            const after = copyData(yield* edit(copyData(before)));
            if (closed) return yield* new HostUnavailable("host_closed");
            yield* checkEdit(before, after);
            yield* source.write(before, after);
            store(after);
            if (!sameData(before, after)) edits += 1;
            return current();
          }),
        ),
    };
  }),
);
