import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { enterHost, findHost } from "../../../src/adapters/plugin-sdk/lib/host.js";
import { encodePngRgba } from "../../../src/adapters/plugin-sdk/media-runtime.js";
import { entry, testHost } from "../../support/kit.js";

export const PNG = encodePngRgba(Buffer.alloc(24), 3, 2);

export const scratch = (parent = tmpdir()) => {
  const dir = realpathSync(mkdtempSync(join(parent, "chela-media-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
};

export const put = (path: string, content: string | Buffer = PNG, mode = 0o600) => {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
};

/** A real host. `run` calls the SDK as its plugin would, also after a restart. */
export const mediaHost = async (options = {}) => {
  let sdk: any;
  const host = await testHost(
    entry(() => {
      sdk = findHost();
    }),
    options,
  );
  return { host, state: host.stateDir, run: <A>(run: () => A) => enterHost(sdk, run), runtime: () => sdk.runtime };
};

/** A body with no end, which counts the chunks that were asked of it. */
export const endless = (init?: ResponseInit) => {
  const counts = { pulled: 0, cancelled: false };
  const source = {
    pull(controller) {
      counts.pulled++;
      controller.enqueue(new Uint8Array(1000));
    },
    cancel() {
      counts.cancelled = true;
    },
  };
  return { counts, response: new Response(new ReadableStream(source, { highWaterMark: 0 }), init) };
};
