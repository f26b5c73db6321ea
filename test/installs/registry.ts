import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { onTestFinished } from "vitest";

/** A tarball with exactly these entries, however wrong. An entry is a header, with the file's text as `body`. */
export const tarball = (entries: any[]) =>
  gzipSync(
    Buffer.concat([
      ...entries.flatMap(({ body = "", ...fields }) => {
        const content = Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
        const header = new Header({ type: "File", mode: 0o644, mtime: new Date(0), size: content.length, ...fields });
        header.encode();
        return [header.block, content, Buffer.alloc(-content.length & 511)];
      }),
      Buffer.alloc(1024),
    ]),
  );

export const entriesOf = (files: Record<string, unknown>) =>
  Object.entries(files).map(([name, body]) => ({ path: `package/${name}`, body }));

/** An npm registry on loopback, for the real npm to talk to. */
export const startRegistry = async () => {
  const packages = new Map<string, any>();
  const tarballs = new Map<string, Buffer>();
  const requests: string[] = [];
  let stall: ((path: string) => boolean) | undefined;

  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url ?? "").slice(1);
    requests.push(path);
    if (stall?.(path)) return;
    const found = tarballs.get(path) ?? (packages.has(path) && JSON.stringify(packages.get(path)));
    response.writeHead(found ? 200 : 404, { "content-type": "application/json", "cache-control": "no-store" });
    response.end(found || "{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as any).port}/`;

  return {
    requests,
    env: { PATH: process.env.PATH, npm_config_registry: url, npm_config_fetch_retries: "0" },
    /** `as` lists the package under another name than its own. */
    publish: (files: any, { tag = "latest", as = files["package.json"].name } = {}) => {
      const pack = { ...files["package.json"], name: as };
      const bytes = tarball(entriesOf(files));
      const path = `${as}/-/${pack.version}.tgz`;
      const dist = { tarball: url + path, integrity: `sha512-${createHash("sha512").update(bytes).digest("base64")}` };
      const listing = packages.get(as) ?? { name: as, "dist-tags": {}, versions: {} };
      listing["dist-tags"][tag] = pack.version;
      listing.versions[pack.version] = { ...pack, dist };
      packages.set(as, listing);
      tarballs.set(path, bytes);
      return { ...dist, serve: (other: Buffer) => tarballs.set(path, other) };
    },
    /** Resolves once a request for a matching path has come. That one request is never answered. */
    stallOn: (pattern: RegExp) =>
      new Promise<void>((resolve) => {
        stall = (path) => {
          if (!pattern.test(path)) return false;
          stall = undefined;
          resolve();
          return true;
        };
      }),
  };
};
