import * as Effect from "effect/Effect";
import type { SdkHost } from "../../domain/contract/runtime.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { messageOf } from "../../domain/text.js";
import type { MediaFiles, MediaHome, Reach } from "../../services/ports/media-access.js";
import { canonicalPathFromExistingAncestor } from "../plugin-sdk/lib/files/paths.js";
import { enterHost } from "../plugin-sdk/lib/host.js";
import { getImageMetadata } from "../plugin-sdk/lib/media/image-size.js";
import { loadWebMediaRaw, type WebMediaOptions } from "../plugin-sdk/lib/media/load.js";
import { readLocalFile } from "../plugin-sdk/lib/media/local-files.js";
import { pluginFileRoots } from "../plugin-sdk/lib/media/roots.js";
import { saveMediaBuffer } from "../plugin-sdk/lib/media/store.js";
import { SsrFBlockedError } from "../plugin-sdk/lib/network/policy.js";
import { resolvePinnedHostnameWithPolicy } from "../plugin-sdk/lib/network/resolve.js";

const UNKNOWN_TYPE = "application/octet-stream";

const limitsOf = (reach: Reach, maxBytes: number): WebMediaOptions => {
  if (reach.by === "model") return { workspaceDir: reach.workspaceDir, localRoots: [reach.workspaceDir] };
  if (reach.by === "channel") return { localRoots: pluginFileRoots() };
  const readFile = async (path: string) => readLocalFile(await canonicalPathFromExistingAncestor(path), maxBytes);
  return { localRoots: "any", readFile };
};

export const mediaFilesAt = ({ stateDir, env, configFile, config }: MediaHome): MediaFiles => {
  // All that the SDK's media code asks of its host.
  const runtime = { state: { resolveStateDir: () => stateDir }, config: { current: config } };
  const host = { env, configFile, stores: new Map(), runtime } as SdkHost;
  const policy = () => config().tools?.web?.fetch?.ssrfPolicy;

  const attempt = <A>(code: Problem["code"], fix: string, work: (signal: AbortSignal) => Promise<A>) =>
    Effect.tryPromise({
      try: (signal) => enterHost(host, () => work(signal)),
      catch: (thrown): Problem => ({ code, message: messageOf(thrown), fix }),
    });

  return {
    read: (source, reach, maxBytes) =>
      attempt("capability_input_invalid", "Name a file that may be read, and is within the limit.", async (signal) => {
        const options = { ...limitsOf(reach, maxBytes), maxBytes, ssrfPolicy: policy(), requestInit: { signal } };
        const { buffer, contentType = UNKNOWN_TYPE, fileName = "media" } = await loadWebMediaRaw(source, options);
        return { buffer, mimeType: contentType, fileName };
      }),

    save: ({ buffer, mimeType, fileName }, folder) =>
      attempt("capability_media_unsaved", "Make room in the state folder, or let Chela write there.", async () => {
        const { path, size, contentType } = await saveMediaBuffer(
          buffer,
          mimeType,
          folder,
          buffer.byteLength,
          fileName,
        );
        const sides = await getImageMetadata(Buffer.from(buffer.buffer, buffer.byteOffset, buffer.byteLength));
        return { path, mimeType: contentType ?? UNKNOWN_TYPE, size, ...sides };
      }),

    // A name that does not resolve here may resolve for the provider, which is the one that connects.
    admit: (url) =>
      attempt(
        "capability_input_invalid",
        "Name a public address, or allow it in tools.web.fetch.ssrfPolicy.",
        (signal) =>
          resolvePinnedHostnameWithPolicy(new URL(url).hostname, { policy: policy(), signal }).then(
            () => {},
            (thrown) => (thrown instanceof SsrFBlockedError ? Promise.reject(thrown) : undefined),
          ),
      ),
  };
};
