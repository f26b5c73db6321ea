import { appendFileSync, closeSync, constants, existsSync, lstatSync, mkdirSync, openSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import type { LogFile } from "../../services/ports/log-sink.js";

const ARCHIVES = 5;
const OWNER_ONLY = 0o600;

/** Non-blocking, so that a named pipe with no reader is an error and not a hang. */
const APPEND = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NONBLOCK;

const rotate = (path: string): void => {
  for (let age = ARCHIVES; age > 0; age--) {
    const younger = age === 1 ? path : `${path}.${age - 1}`;
    if (existsSync(younger)) renameSync(younger, `${path}.${age}`);
  }
};

/**
 * The file is opened for each line. So a crash loses nothing, several processes can share it, and it may be moved or
 * deleted at any time. One that is there keeps its mode, which may let a log shipper in. A link, such as `/dev/stdout`,
 * is never rotated.
 */
export const appendLine = ({ path, maxBytes }: LogFile, line: string): void => {
  const before = lstatSync(path, { throwIfNoEntry: false });
  if (!before) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  else if (before.isFile() && before.size > 0 && before.size + Buffer.byteLength(line) > maxBytes) rotate(path);
  const file = openSync(path, APPEND, OWNER_ONLY);
  try {
    appendFileSync(file, line);
  } finally {
    closeSync(file);
  }
};
