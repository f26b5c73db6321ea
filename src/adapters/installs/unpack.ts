import { createReadStream, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join, win32 } from "node:path";
import { type ReadEntry, Unpack } from "tar";
import { InstallError } from "../../domain/installs/errors.js";
import { shown } from "../../domain/installs/policy.js";
import { messageOf } from "../../domain/text.js";
import type { Progress } from "../../services/ports/package-store.js";
import { bundleFormatOf } from "../discovery/bundle-package.js";
import { safeMode, tally } from "./limits.js";

const FILE_TYPES = ["File", "OldFile", "ContiguousFile"];

const notATarball = (file: string, error: unknown): unknown =>
  error instanceof InstallError || (error as NodeJS.ErrnoException).syscall
    ? error
    : new InstallError({
        code: "install_source_invalid",
        message: `${file} is not a whole tarball (${shown(messageOf(error))}).`,
        fix: "Give a .tgz, .tar.gz or .tar file, or a plugin's folder. Unpack a .zip first.",
      });

/** Only files and folders come out. As with npm, links are left out, so nothing can be written through one. */
const extract = (file: string, cwd: string, progress: Progress): Promise<void> =>
  new Promise((resolve, reject) => {
    const count = tally();
    const input = createReadStream(file);
    const stop = (error: unknown): false => {
      input.destroy();
      reject(notATarball(file, error));
      return false;
    };
    let skipped = 0;
    const admit = (entry: ReadEntry): boolean => {
      if (input.destroyed && !input.readableEnded) return false;
      const steps = entry.path.split(/[/\\]/);
      if (win32.isAbsolute(entry.path) || steps.includes("..")) {
        const message = `The tarball's entry "${shown(entry.path)}" is outside the plugin's folder.`;
        return stop(new InstallError({ code: "plugin_path_unsafe", message, fix: "Do not install this tarball." }));
      }
      const excess = count(steps, entry.size);
      if (excess) return stop(excess);
      const isFolder = entry.type === "Directory";
      entry.mode = safeMode(entry.mode ?? 0, isFolder);
      if (isFolder || FILE_TYPES.includes(entry.type)) return true;
      if (skipped++ === 0) progress(`Leaving out links and special files, such as ${shown(entry.path)}`);
      return false;
    };
    const output = new Unpack({
      cwd,
      strict: true,
      preserveOwner: false,
      dmode: 0o755,
      filter: (_path, entry) => admit(entry as ReadEntry),
    });
    output.on("error", stop).on("close", resolve);
    input.on("error", stop).pipe(output);
  });

/** Makes `target` the package in a tarball, whose files are at its top or in its only folder. */
export const unpack = async (file: string, target: string, progress: Progress): Promise<void> => {
  const top = join(dirname(target), "unpacked");
  mkdirSync(top, 0o755);
  await extract(file, top, progress);
  const names = readdirSync(top);
  const folders = names.filter((name) => !name.startsWith(".") && statSync(join(top, name)).isDirectory());
  const isWrapped =
    folders.length === 1 && !existsSync(join(top, "package.json")) && !bundleFormatOf({ root: top, names });
  renameSync(isWrapped ? join(top, ...folders) : top, target);
  rmSync(top, { recursive: true, force: true });
};
