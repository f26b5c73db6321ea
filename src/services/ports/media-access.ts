import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";

export interface MediaFile {
  readonly buffer: Uint8Array;
  readonly mimeType: string;
  readonly fileName: string;
}

export interface StoredMedia {
  readonly path: string;
  readonly mimeType: string;
  readonly size: number;
  readonly width?: number;
  readonly height?: number;
}

/** Who has named a file, and so where it may be. A web address is guarded whoever names it. */
export type Reach =
  /** In that workspace or the media store, as outbound media must be. */
  | { readonly by: "model"; readonly workspaceDir: string }
  /** Also in the folders that channels download to. */
  | { readonly by: "channel" }
  | { readonly by: "operator" };

export interface MediaFiles {
  /** A path or an http(s) URL. */
  readonly read: (source: string, reach: Reach, maxBytes: number) => Effect.Effect<MediaFile, Problem>;
  /** Into a folder of the media store, from which channels may send. */
  readonly save: (
    file: Partial<MediaFile> & Pick<MediaFile, "buffer">,
    folder: string,
  ) => Effect.Effect<StoredMedia, Problem>;
  /** Fails for an address that the guard refuses, by its name or by what that resolves to. It connects to nothing. */
  readonly admit: (url: string) => Effect.Effect<void, Problem>;
}

export interface MediaHome {
  readonly stateDir: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly configFile: string | undefined;
  readonly config: () => OpenClawConfig;
}

/** Port: media files and web addresses, under the SDK's rules and `tools.web.fetch.ssrfPolicy`. */
export class MediaAccess extends Context.Tag("chela/MediaAccess")<
  MediaAccess,
  { readonly open: (home: MediaHome) => Effect.Effect<MediaFiles> }
>() {}
