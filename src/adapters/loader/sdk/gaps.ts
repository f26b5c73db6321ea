/** What a plugin meets where the SDK lacks something, and what the host is told of it. */
import type { Location } from "../../../domain/diagnostics/diagnostic.js";
import { usedMissing } from "../../../domain/plugins/gaps.js";
import type { SdkObserver } from "../../../services/ports/module-loader.js";
import { codedError } from "../errors.js";
import type { SdkRequest } from "./specifier.js";

export interface SdkGaps {
  /** Reports an import of a removed name, and of a subpath that is `absent` as a whole. */
  readonly noteImport: (specifier: string, request: SdkRequest, absent: boolean, where: () => Location) => void;
  /** Reports a named import, and gives a value that can be passed around but throws when it is used. */
  readonly standIn: (name: string, location: Location) => unknown;
  /** The same namespace, reporting each look-up that misses. */
  readonly watch: (name: string, namespace: object) => object;
}

/** Keys that promises, interop helpers and serializers try on any object. */
const isProbe = (key: string) => ["then", "default", "__esModule", "toJSON"].includes(key) || key in Object.prototype;

const throwing = (pluginId: string, name: string): unknown => {
  const fail = (): never => {
    throw codedError("sdk_symbol_missing", usedMissing(pluginId, name));
  };
  // A class, so that the proxy can be both called and constructed. Returning it from an async function reads `then`.
  return new Proxy(class MissingSdkSymbol {}, {
    apply: fail,
    construct: fail,
    get: (_, key) => (key === "then" ? undefined : fail()),
    set: fail,
    has: fail,
    ownKeys: fail,
  });
};

export const makeSdkGaps = (pluginId: string, observer: SdkObserver): SdkGaps => {
  const watched = new Map<string, object>();
  const reported = new Set<string>();
  const report = (kind: "missingImport" | "removedImport", name: string, location: Location) => {
    const key = `${kind} ${name} ${location.file}`;
    if (reported.has(key)) return;
    reported.add(key);
    observer[kind](name, location);
  };

  return {
    noteImport: (specifier, { name, removed }, absent, where) => {
      if (removed) report("removedImport", specifier, where());
      if (absent) report("missingImport", name, where());
    },
    standIn: (name, location) => {
      report("missingImport", name, location);
      return throwing(pluginId, name);
    },
    watch: (name, namespace) => {
      const proxy =
        watched.get(name) ??
        new Proxy(namespace, {
          get: (target, key) => {
            if (typeof key === "string" && !(key in target) && !isProbe(key)) observer.missedLookup(`${name}#${key}`);
            return Reflect.get(target, key);
          },
        });
      watched.set(name, proxy);
      return proxy;
    },
  };
};
