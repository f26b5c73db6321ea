import { createRequire } from "node:module";
import type * as Api from "esbuild";
import { nativeRequire } from "../installation.js";

export interface Esbuild {
  readonly transform: (source: string, options: Api.TransformOptions) => Promise<Api.TransformResult>;
  readonly transformSync: (source: string, options: Api.TransformOptions) => Api.TransformResult;
  /** Ends the child process unless it is at work. A later transform starts another. */
  readonly release: () => void;
}

/** Long enough to span the gaps between the plugins of one start-up. */
const idleMs = 250;

/**
 * A copy of esbuild's client that nobody else holds, since `stop()` abandons the work of everyone who shares one.
 * Without worker threads `transformSync` runs a short-lived child; with them it hangs after the first `stop()`.
 */
const privateCopy = (): typeof Api => {
  const { cache } = nativeRequire;
  const file = nativeRequire.resolve("esbuild");
  const shared = cache[file];
  const setting = process.env.ESBUILD_WORKER_THREADS;
  delete cache[file];
  process.env.ESBUILD_WORKER_THREADS = "0";
  try {
    // A `require` of its own, since a module stays in its parent's `children`.
    return createRequire(file)(file);
  } finally {
    if (shared) cache[file] = shared;
    else delete cache[file];
    if (setting === undefined) delete process.env.ESBUILD_WORKER_THREADS;
    else process.env.ESBUILD_WORKER_THREADS = setting;
  }
};

/** esbuild, loaded at the first transform and stopped when idle. */
export const makeEsbuild = (): Esbuild => {
  let api: typeof Api | undefined;
  let busy = 0;
  let timer: NodeJS.Timeout | undefined;

  const client = () => (api ??= privateCopy());
  const release = () => {
    clearTimeout(timer);
    if (busy === 0) void api?.stop();
  };

  return {
    release,
    transformSync: (source, options) => client().transformSync(source, options),
    transform: async (source, options) => {
      busy++;
      try {
        return await client().transform(source, options);
      } finally {
        clearTimeout(timer);
        if (--busy === 0) timer = setTimeout(release, idleMs).unref();
      }
    },
  };
};
