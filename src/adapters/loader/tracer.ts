/** Turns stacks back into the lines that the plugin's author wrote. It reads their text, and sets no hook. */
import type { Location } from "../../domain/diagnostics/diagnostic.js";
import { stackOf } from "../../domain/text.js";
import type { Trace } from "../../services/ports/module-loader.js";
import type { Unit } from "./compile/compiler.js";
import { frameMapper } from "./compile/positions.js";
import { locationOf } from "./errors.js";

interface Script {
  readonly file: string;
  readonly own: boolean;
  readonly mappings: Unit["mappings"];
  /** Made at the first frame in this file. `null` if the source map is lost. */
  original?: ReturnType<typeof frameMapper> | null;
}

/** Holds no module, so a closed space can still explain a late error. */
export class Tracer {
  readonly #scripts = new Map<string, Script>();
  readonly #importSites = new WeakMap<object, Location>();

  add(file: string, own: boolean, { mappings, alias }: Pick<Unit, "mappings" | "alias">): void {
    // Where the code has an alias, a frame that names the file has been mapped already, by Node or a test runner.
    if (alias) this.#scripts.set(file, { file, own, mappings: () => [] });
    this.#scripts.set(alias ?? file, { file, own, mappings });
  }

  /** Notes the import that led to an error, in case its stack has none of the plugin's frames. The innermost wins. */
  blame(thrown: unknown, location: Location): void {
    if (isObject(thrown) && !this.#importSites.has(thrown)) this.#importSites.set(thrown, location);
  }

  trace(thrown: unknown): Trace {
    if (!isObject(thrown)) return { stack: undefined, location: undefined };
    const stack = stackOf(thrown);
    let location = locationOf(thrown);
    if (location) return { stack, location };

    const remapped = stack?.replace(
      /^([ \t]+at .+):(\d+):(\d+)(\)?)$/gm,
      (frame, head: string, line, column, close) => {
        const name = this.#fileEnding(head);
        const script = name && this.#scripts.get(name);
        if (!script) return frame;
        if (script.original === undefined) {
          const mappings = script.mappings();
          script.original = mappings ? frameMapper(mappings) : null;
        }
        const position = script.original?.({ line: Number(line), column: Number(column) });
        if (script.own) location ??= { file: script.file, ...position };
        const start = head.slice(0, -name.length) + script.file;
        return position ? `${start}:${position.line}:${position.column}${close}` : `${start}${close}`;
      },
    );
    return { stack: remapped, location: location ?? this.#importSites.get(thrown) };
  }

  /** A path may hold spaces and brackets itself, so each place where it could start is tried. */
  #fileEnding(head: string): string | undefined {
    return Array.from(head.matchAll(/[ (]/g), ({ index }) => head.slice(index + 1)).find((tail) =>
      this.#scripts.has(tail),
    );
  }
}

const isObject = (value: unknown): value is object => Object(value) === value;
