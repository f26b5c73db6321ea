import { missHint } from "../../domain/plugins/gaps.js";

/** What libraries ask of any object, to see what kind it is. */
const PROBES = new Set(["then", "toJSON", "inspect", "asymmetricMatch", "$$typeof", "nodeType", "__esModule"]);

const REMEMBERED = 3;

/**
 * Plugins test for features, so a member that the host lacks is plain `undefined`. This remembers the latest such
 * look-ups, so that the `TypeError` which follows one can say what was missing.
 */
export class Misses {
  private latest: ReadonlyArray<string> = [];

  note(name: string): void {
    this.latest = [name, ...this.latest.filter((other) => other !== name)].slice(0, REMEMBERED);
  }

  watch<T extends object>(target: T, name: string): T {
    return new Proxy(target, {
      get: (object, key) => {
        if (typeof key === "string" && !(key in object) && !PROBES.has(key)) this.note(`${name}.${key}`);
        return Reflect.get(object, key);
      },
    });
  }

  /** A sentence to follow the error's own message, or nothing. */
  hintFor(thrown: unknown): string {
    if (this.latest.length === 0 || (thrown as Error | null | undefined)?.name !== "TypeError") return "";
    return missHint(this.latest);
  }
}
