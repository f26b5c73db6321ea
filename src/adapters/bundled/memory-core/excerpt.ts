import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { truncateUtf16Safe } from "openclaw/plugin-sdk/memory-core-host-engine-foundation";
import { listNotes, pathFrom, type Roots, readNote, reasonOf } from "./files.js";

const DEFAULT_LINES = 120;
const MAX_CHARS = 12_000;

export interface Excerpt {
  status: "ok" | "not_found";
  text: string;
  path: string;
  from?: number;
  lines?: number;
  truncated?: true;
  nextFrom?: number;
}

export interface ExcerptRequest {
  relPath: string;
  from?: number;
  lines?: number;
}

const refusal = (code: string, message: string): Error => Object.assign(new Error(message), { code });

const linesOf = (path: string, file: string): string[] => {
  try {
    return readNote(file).replace(/\n$/, "").split("\n");
  } catch (error) {
    throw refusal("MEMORY_READ_FAILED", `${path} cannot be read (${reasonOf(error)}).`);
  }
};

/** Reads only a file that search would find. Of a path outside the workspace, it does not even say whether it exists. */
export const readExcerpt = async (roots: Roots, request: ExcerptRequest): Promise<Excerpt> => {
  const { files } = await listNotes(roots);
  const exact = pathFrom(roots.workspaceDir, request.relPath);
  // A model may add spaces, keep a citation's lines, or spell an accent in the other way.
  const loose = pathFrom(roots.workspaceDir, request.relPath.trim().replace(/#L\d+(-L\d+)?$/, "")).normalize();
  const path = files.has(exact) ? exact : ([...files.keys()].find((each) => each.normalize() === loose) ?? loose);
  const file = files.get(path);
  if (!file) {
    const isAbsent = /^(?!\.\.\/).*\.md$/i.test(path) && !existsSync(resolve(roots.workspaceDir, path));
    if (isAbsent) return { status: "not_found", text: "", path };
    throw refusal("MEMORY_PATH_NOT_ALLOWED", "This is not one of the agent's notes. Give a path from memory_search.");
  }
  const all = linesOf(path, file);
  const from = Math.max(Math.floor(request.from ?? 1), 1);
  const wanted = all.slice(from - 1, from - 1 + Math.max(request.lines ?? DEFAULT_LINES, 1));
  let chars = 0;
  const shown = wanted.filter((line, index) => {
    chars += line.length + 1;
    return index === 0 || chars <= MAX_CHARS;
  });
  const text = shown.join("\n");
  const nextFrom = from + shown.length <= all.length ? from + shown.length : undefined;
  const notices = [
    text.length > MAX_CHARS && `[Line ${from} is cut at ${MAX_CHARS} characters.]`,
    nextFrom && `[The note goes on: read it with from=${nextFrom}.]`,
  ].filter(Boolean);
  return {
    status: "ok",
    text: [truncateUtf16Safe(text, MAX_CHARS), ...notices].join("\n\n"),
    path,
    from,
    lines: shown.length,
    ...(notices.length > 0 && { truncated: true }),
    ...(nextFrom && { nextFrom }),
  };
};
