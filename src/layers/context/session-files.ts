import * as Effect from "effect/Effect";
import { sessionFileOf, sessionHeader, sessionLines } from "../../domain/context/session-file.js";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { SessionEntry } from "../../domain/sessions/entry.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Environment } from "../../services/ports/environment.js";
import { PromptFiles } from "../../services/ports/prompt-files.js";
import { SessionStore } from "../../services/sessions/session-store.js";

const MAX_REMEMBERED = 10_000;

export type SessionFileNeeds = Environment | HostConfig | PromptFiles | Reporter | SessionStore;

/**
 * Brings a session's file up to the entry's last message, and gives its path. The store is the truth: a file that is not
 * as this host left it is written anew.
 */
export const makeSessionFiles: Effect.Effect<(entry: SessionEntry) => Effect.Effect<string>, never, SessionFileNeeds> =
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const { resolvePath, stateDir } = yield* Environment;
    const files = yield* PromptFiles;
    const { report } = yield* Reporter;
    const store = yield* SessionStore;
    const written = new Map<string, { readonly count: number; readonly size: number }>();

    const update = (entry: SessionEntry, path: string): Effect.Effect<void, Problem> =>
      Effect.gen(function* () {
        const { count, size } = written.get(path) ?? { count: 0, size: 0 };
        if (count > entry.messageCount) return;
        const header = size === 0 ? sessionHeader(entry, config.foldersOf(entry.agentId).workspaceDir) : "";
        const lines = sessionLines(entry, count, yield* store.messages(entry, count));
        const grown = yield* files.extend(path, size, header + lines);
        written.delete(path);
        if (grown === undefined) return yield* update(entry, path);
        if (written.size >= MAX_REMEMBERED) written.clear();
        written.set(path, { count: entry.messageCount, size: grown });
      });

    return (entry) => {
      const path = resolvePath(stateDir, sessionFileOf(entry));
      return Effect.match(update(entry, path), {
        onSuccess: () => path,
        onFailure: (problem) => {
          const message = `The context engine's sessionFile is not kept. ${problem.message}`;
          report({ ...problemOf(problem), level: "warn", message });
          return path;
        },
      });
    };
  });
