import { InstallError } from "../../domain/installs/errors.js";

const MAX_MIB = 512;
const MAX_ENTRIES = 50_000;
const MAX_DEPTH = 64;

/** Counts a package's entries as they come, and gives the error once they are too many, too large or too deep. */
export const tally = (): ((steps: ReadonlyArray<string>, size: number) => InstallError | undefined) => {
  let [entries, bytes] = [0, 0];
  return (steps, size) => {
    entries += 1;
    bytes += size;
    const excess =
      (entries > MAX_ENTRIES && `has over ${MAX_ENTRIES} files and folders`) ||
      (bytes > MAX_MIB * 1024 * 1024 && `holds over ${MAX_MIB} MiB`) ||
      (steps.length > MAX_DEPTH && `nests folders over ${MAX_DEPTH} deep`);
    if (!excess) return undefined;
    const fix = "Leave out what the plugin does not need, or put it in a folder and use --link.";
    return new InstallError({ code: "install_too_large", message: `The package ${excess}.`, fix });
  };
};

/** Whatever the package says, only its owner may write to a file, and no file runs as another user. */
export const safeMode = (mode: number, isFolder: boolean): number => (isFolder || mode & 0o100 ? 0o755 : 0o644);
