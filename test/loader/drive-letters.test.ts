/** The resolver under Windows' rules for paths and file URLs, over a drive `C:` that stands for this machine's root. */
import { join } from "node:path/posix";
import { expect, it, vi } from "vitest";
import { makeResolvers } from "../../src/adapters/loader/resolve/resolver.js";

const { onDisk, onDrive } = vi.hoisted(() => ({
  onDisk: (path: string) => path.replace(/^c:/i, "").replaceAll("\\", "/"),
  onDrive: (path: string) => `C:${path.replaceAll("/", "\\")}`,
}));

vi.mock("node:path", async (real) => (await real<any>()).win32);
vi.mock("node:url", async (real) => {
  const url = await real<any>();
  return {
    ...url,
    fileURLToPath: (given) => onDrive(url.fileURLToPath(given).replace(/^\/c:/i, "")),
    pathToFileURL: (path) => url.pathToFileURL(`/C:${onDisk(path)}`),
  };
});
vi.mock("node:fs", async (real) => {
  const fs = await real<any>();
  const reads = ["existsSync", "readFileSync", "statSync"].map((name) => [
    name,
    (path, ...rest) => fs[name](onDisk(path), ...rest),
  ]);
  const native = (path) => onDrive(fs.realpathSync.native(onDisk(path)));
  return { ...fs, ...Object.fromEntries(reads), realpathSync: { native } };
});

it.skipIf(process.platform === "win32")("a file on a drive is one module, in every spelling", async (test) => {
  const [fs, os] = await Promise.all([vi.importActual<any>("node:fs"), import("node:os")]);
  const dir = fs.realpathSync(fs.mkdtempSync(join(os.tmpdir(), "chela é #")));
  test.onTestFinished(() => fs.rmSync(dir, { recursive: true }));
  fs.mkdirSync(join(dir, "node_modules/dep"), { recursive: true });
  for (const name of ["index.ts", "part.ts", "node_modules/dep/index.js"]) fs.writeFileSync(join(dir, name), "");

  const root = onDrive(dir);
  const { entry, resolve } = makeResolvers()(root);
  const importer = { file: entry("index.ts").id, origin: "plugin" } as const;
  const url = `file:///C:${encodeURI(dir).replace("#", "%23")}/part.ts`;
  const spellings = ["./part.js", ".\\part.ts", `${root}\\part.ts`, `c:${dir}/part.ts`, url];
  const part = { kind: "source", id: `${root}\\part.ts`, query: "", origin: "plugin" };
  for (const spelling of spellings) expect(resolve(spelling, importer, "import"), spelling).toEqual(part);
  expect(resolve("dep", importer, "import")).toMatchObject({
    kind: "native",
    id: `${root}\\node_modules\\dep\\index.js`,
  });
  expect(resolve("openclaw/plugin-sdk/core", importer, "import")).toMatchObject({ kind: "source", origin: "sdk" });
});
