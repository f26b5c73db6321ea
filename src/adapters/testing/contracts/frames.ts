/** Whose code the frames of a stack are. */
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Location } from "../../../domain/diagnostics/diagnostic.js";
import { realDir, sdkDir } from "../../loader/installation.js";

export interface Frame extends Location {
  /** The SDK works for the plugin, so it counts as a `library`. */
  readonly whose: "plugin" | "library" | "node" | "host";
  readonly text: string;
}

const hostDir = realDir(join(sdkDir, "../.."));

/** The language's own functions have no file, and are left out. */
export type FrameReader = (stack: string | undefined) => ReadonlyArray<Frame>;

/** An entry object has no folder, so all that is neither Chela nor a package counts as its code. */
export const frameReader = (rootDir: string | undefined): FrameReader => {
  const root = rootDir ? realDir(rootDir) : "";
  const whose = (file: string): Frame["whose"] => {
    if (file.startsWith("node:")) return "node";
    if (file.startsWith(hostDir)) return file.startsWith(sdkDir) ? "library" : "host";
    return file.startsWith(root) && !file.slice(root.length).split(sep).includes("node_modules") ? "plugin" : "library";
  };
  return (stack = "") =>
    stack.split("\n").flatMap((text) => {
      const [, place, line, column] =
        /^\s+at (?:async )?(?:[^/\\]*? \()?((?:node:|file:|\/|\w:\\).*?):(\d+):(\d+)\)?$/.exec(text) ?? [];
      if (!place) return [];
      const file = place.startsWith("file:") ? fileURLToPath(place) : place;
      return [{ file, line: Number(line), column: Number(column), whose: whose(file), text }];
    });
};

export const placeOf = ({ file, line, column }: Location): Location => ({ file, line, column });
