import { readdirSync, readFileSync } from "node:fs";
import mime from "mime";

export interface PageFile {
  readonly type: string;
  readonly body: Buffer;
}

/** Three folders up is the package's root, from the source, the library and the CLI's bundle alike. */
const FOLDER = new URL("../../../dist/ui/", import.meta.url);

/** The built page, by the path that each file is served at. No request's path ever reaches the file system. */
export const readPage = (): ReadonlyMap<string, PageFile> =>
  new Map(
    ["index.html", ...readdirSync(new URL("_chela", FOLDER)).map((name) => `_chela/${name}`)].map((name) => [
      name === "index.html" ? "/" : `/${name}`,
      { type: mime.getType(name) ?? "application/octet-stream", body: readFileSync(new URL(name, FOLDER)) },
    ]),
  );
