import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import mime from "mime";
import { OWN_FOLDER, PAGE_HEADER } from "../../domain/ui/settings.js";

export interface PageFile {
  readonly body: Buffer;
  readonly headers: Readonly<Record<string, string>> & { readonly etag: string };
}

/** Three folders up is the package's root, from the source, the library and the CLI's bundle alike. */
const FOLDER = new URL("../../../dist/ui/", import.meta.url);

/** Nothing inline, nothing from elsewhere, no string made into markup, and no frame around it. */
const POLICY = [
  "default-src 'none'",
  ...["script", "style", "connect", "frame"].map((kind) => `${kind}-src 'self'`),
  "img-src 'self' data:",
  ...["object-src", "base-uri", "form-action", "frame-ancestors", "trusted-types"].map((name) => `${name} 'none'`),
  "require-trusted-types-for 'script'",
].join("; ");

export const digestOf = (content: string | Buffer): string => createHash("sha256").update(content).digest("base64");

/** Unless `headers` say otherwise, it has the page's policy, and a browser asks each time whether it has changed. */
export const pageFile = (name: string, body: Buffer, headers: Readonly<Record<string, string>>): PageFile => ({
  body,
  headers: {
    "content-type": (mime.getType(name) ?? "application/octet-stream").replace(/^text\/.*/, "$&; charset=utf-8"),
    "content-security-policy": POLICY,
    "cache-control": "no-cache",
    etag: `"${digestOf(body)}"`,
    ...headers,
  },
});

/** The built page, by each file's path under the page's own. No request's path ever reaches the file system. */
export const readPage = (folder = FOLDER): ReadonlyMap<string, PageFile> | undefined => {
  if (!existsSync(new URL("index.html", folder))) return undefined;
  const read = (name: string, headers: Record<string, string>): PageFile =>
    pageFile(name, readFileSync(new URL(`.${name}`, folder)), headers);
  // An asset's name holds the hash of its content.
  const forGood = { "cache-control": "public, max-age=31536000, immutable" };
  const assets = readdirSync(new URL(`.${OWN_FOLDER}`, folder)).map((name) => OWN_FOLDER + name);
  return new Map([
    ["/", read("/index.html", { [PAGE_HEADER]: "ready", "cross-origin-opener-policy": "same-origin" })],
    ...assets.map((path) => [path, read(path, forGood)] as const),
  ]);
};

export const sendFile = (request: IncomingMessage, response: ServerResponse, { body, headers }: PageFile): void => {
  if (request.headers["if-none-match"]?.includes(headers.etag)) response.writeHead(304, headers).end();
  else response.writeHead(200, { ...headers, "content-length": body.length }).end(body);
};
