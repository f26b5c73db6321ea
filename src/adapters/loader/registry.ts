/**
 * The modules of one space, taken through the same three phases as ES modules:
 *
 * 1. fetch: compile the static import graph, side by side. `require` cannot wait, and leaves this to the next phase.
 * 2. link: bind every import and export, running nothing.
 * 3. evaluate: run each file once, after its imports.
 */
import { dirname } from "node:path";
import type { SdkHost } from "../../domain/contract/runtime.js";
import { enterHost } from "../plugin-sdk/lib/host.js";
import type { Compiler, Unit } from "./compile/compiler.js";
import type { Bridge } from "./compile/program.js";
import { codedError, codeOf, locate, locationOf } from "./errors.js";
import { nativeRequire } from "./installation.js";
import { readJson } from "./json.js";
import { type Edge, fail, finish, formatOf, type Module, namespaceFor, placeOf, sdkStarsOf } from "./module.js";
import { type Loading, makeImportMeta, makeModuleBuiltin, makeRequire } from "./module-scope.js";
import { Namespace } from "./namespace.js";
import { asBuiltin, type Builtin, type Natives } from "./native.js";
import type { Condition } from "./resolve/package-map.js";
import type { Importer, Origin, Resolve, Resolver, Target } from "./resolve/resolver.js";
import type { SdkGaps } from "./sdk/gaps.js";
import type { Tracer } from "./tracer.js";

export interface RegistryOptions {
  readonly host: SdkHost;
  readonly resolver: Resolver;
  readonly compilers: Readonly<Record<Origin, Compiler>>;
  readonly natives: Natives;
  readonly gaps: SdkGaps;
  readonly tracer: Tracer;
  /** Gains each of the plugin's own files as it starts to run. */
  readonly files: Set<string>;
}

export class Registry implements Loading {
  readonly resolve: Resolve;
  readonly #options: RegistryOptions;
  readonly #modules = new Map<string, Module>();
  /** The chain of imports that led to the file now running, which a `require` in that file continues. */
  #chain: Set<Module> | undefined;

  constructor(options: RegistryOptions) {
    this.#options = options;
    this.resolve = options.resolver.resolve;
  }

  /** The exports come in a box, since they may have a `then`. */
  async load(file: string): Promise<{ readonly exports: unknown }> {
    const module = this.#moduleFor(this.#options.resolver.entry(file));
    await this.#run(module);
    return module.handle;
  }

  /** Compiles what a `require` will need, and runs nothing. Never rejects: that `require` meets each failure again. */
  async prepare(specifier: string, importer: Importer): Promise<void> {
    try {
      await this.#fetch(this.#moduleFor(this.resolve(specifier, importer, "require")), new Set());
    } catch {}
  }

  require(specifier: string, importer: Importer): unknown {
    const target = this.#resolveCall(specifier, importer, "require");
    const module = this.#moduleFor(target);
    this.#link(module);
    this.#evaluate(module, this.#chain ?? new Set(), false).next();
    return target.sdk ? this.#namespaceOf(target, module, importer) : module.handle.exports;
  }

  async #import(specifier: string, importer: Importer): Promise<object> {
    const target = this.#resolveCall(specifier, importer, "import");
    const module = this.#moduleFor(target);
    await this.#run(module);
    return this.#namespaceOf(target, module, importer);
  }

  async #run(module: Module): Promise<void> {
    await this.#fetch(module, new Set());
    this.#link(module);
    for (const wait of this.#evaluate(module, new Set(), true)) await wait;
  }

  #resolveCall(specifier: string, importer: Importer, condition: Condition): Target {
    const { gaps, tracer } = this.#options;
    const target = this.resolve(specifier, importer, condition);
    if (target.sdk) {
      const caller = () => tracer.trace(new Error()).location ?? { file: importer.file };
      gaps.noteImport(specifier, target.sdk, target.kind === "absent", caller);
    }
    return target;
  }

  #namespaceOf({ sdk }: Target, module: Module, importer: Importer): object {
    return sdk ? this.#options.gaps.watch(sdk.name, module.namespace.object) : namespaceFor(importer, module);
  }

  #moduleFor(target: Target): Module {
    const { origin, query } = target.kind === "source" ? target : { origin: "dependency" as const, query: "" };
    const key = query ? `${target.id}\0${query}` : target.id;
    const known = this.#modules.get(key);
    if (known) return known;

    const given = this.#given(target);
    const module: Module = {
      file: target.id,
      origin,
      query,
      namespace: given?.namespace ?? new Namespace(),
      handle: { exports: given ? given.exports : {} },
      format: given ? "given" : formatOf(target),
      state: given ? "done" : "new",
    };
    this.#modules.set(key, module);
    return module;
  }

  #given({ kind, id }: Target): Builtin | undefined {
    const { host, natives } = this.#options;
    if (kind === "builtin") return id === "node:module" ? asBuiltin(makeModuleBuiltin(this)) : natives.builtin(id);
    if (kind === "host") return asBuiltin({ findHost: () => host, enterHost });
    if (kind === "native") return natives.imported(id);
    return kind === "absent" ? { exports: {}, namespace: new Namespace() } : undefined;
  }

  /** Never rejects. Linking meets each failure again, in the order of the imports. */
  async #fetch(module: Module, seen: Set<Module>): Promise<void> {
    if (module.state !== "new" || module.format !== "source" || seen.has(module)) return;
    seen.add(module);
    try {
      const unit = module.unit ?? this.#options.compilers[module.origin].compile(module.file);
      const edges = this.#edgesOf(module, unit instanceof Promise ? await unit : unit);
      await Promise.all(edges.map((edge) => this.#fetch(edge.module, seen)));
    } catch (error) {
      if (module.state === "new") fail(module, error);
    }
  }

  #edgesOf(module: Module, unit: Unit): ReadonlyArray<Edge> {
    module.unit ??= unit;
    module.edges ??= unit.imports.map((statement) => {
      try {
        const target = this.resolve(statement.specifier, module, "import");
        return { statement, target, module: this.#moduleFor(target) };
      } catch (error) {
        throw locationOf(error as Error) ? error : locate(error as Error, placeOf(module, statement));
      }
    });
    return module.edges;
  }

  #unitOf(module: Module): Unit {
    if (module.state === "failed") throw module.error;
    try {
      module.unit ??= this.#options.compilers[module.origin].compileSync(module.file);
      return module.unit;
    } catch (error) {
      throw fail(module, error);
    }
  }

  #link(module: Module): void {
    if (module.state === "failed") throw module.error;
    if (module.state !== "new") return;
    module.state = "linked";
    if (module.format !== "source") return;
    try {
      const unit = this.#unitOf(module);
      const edges = this.#edgesOf(module, unit);
      // How an import is bound depends on whether it is CommonJS.
      for (const edge of edges) if (edge.module.format === "source") this.#unitOf(edge.module);
      module.body = this.#instantiate(module, unit, edges);
      for (const { statement, target, module: imported } of edges) {
        if (target.sdk) {
          // Where names are imported, each is reported in place of the subpath.
          const absent = target.kind === "absent" && statement.names.every((name) => name === "default");
          this.#options.gaps.noteImport(statement.specifier, target.sdk, absent, () => placeOf(module, statement));
        }
        if (statement.form === "star") module.namespace.include(imported.namespace, imported.format !== "given");
        this.#link(imported);
      }
    } catch (error) {
      throw fail(module, error);
    }
  }

  /** Gives the file its scope and binds its imports and exports. The function that is returned runs it. */
  #instantiate(module: Module, unit: Unit, edges: ReadonlyArray<Edge>): () => unknown {
    const { file, namespace, handle } = module;
    const require = makeRequire(this, module);
    let meta: object | undefined;
    const getMeta = () => (meta ??= makeImportMeta(this, module, module.query));
    const bridge: Bridge = {
      link: (index) => this.#bind(module, edges[index] as Edge),
      export: (getters) => {
        for (const [name, get] of Object.entries(getters)) namespace.define(name, get);
      },
      get meta() {
        return getMeta();
      },
    };

    const dir = dirname(file);
    const { exports } = handle;
    const scoped = Object.assign(unit.esm ? { exports } : handle, { id: file, filename: file, path: dir, require });
    if (unit.esm) handle.exports = namespace.object;
    else namespace.define("default", () => handle.exports);

    this.#options.tracer.add(file, module.origin === "plugin", unit);
    const dynamicImport = async (specifier: unknown) => this.#import(String(specifier), module);
    const self = unit.esm ? undefined : exports;
    const steps = unit.wrapper.call(self, exports, require, scoped, file, dir, bridge, dynamicImport);
    if (typeof steps === "function") return steps;
    steps.next();
    return () => steps.next();
  }

  #bind(importer: Module, edge: Edge): object {
    const { statement, target, module } = edge;
    if (statement.form === "namespace") return this.#namespaceOf(target, module, importer);
    const mayLack = target.sdk || (module.origin !== "sdk" && module.unit?.imports.some(({ form }) => form === "star"));
    if (!mayLack) return namespaceFor(importer, module);
    edge.view = Object.create(module.namespace.object) as object;
    return edge.view;
  }

  /** Puts a stand-in under each name that was expected from the SDK, directly or through `export *`, and is not there. */
  #fillGaps(importer: Module, { statement, target, module, view }: Edge): void {
    if (!view) return;
    for (const name of statement.names) {
      if (name in view) continue;
      if (name === "default") {
        if (target.sdk) Object.defineProperty(view, name, { value: this.#namespaceOf(target, module, importer) });
        continue;
      }
      const sources = target.sdk ? [target] : module.state === "done" ? sdkStarsOf(module) : [];
      const sdk = (sources.find(({ kind }) => kind === "absent") ?? sources[0])?.sdk;
      if (!sdk) continue;
      const value = this.#options.gaps.standIn(`${sdk.name}#${name}`, placeOf(importer, statement));
      Object.defineProperty(view, name, { value });
    }
  }

  /**
   * Yields what has to be waited for, and only if `canWait`. Walks that overlap never wait for each other, only for
   * code that is running, so they cannot deadlock in a cycle: whichever reaches a file first runs it.
   */
  *#evaluate(module: Module, chain: Set<Module>, canWait: boolean): Generator<Promise<void>, void> {
    if (module.state === "done" || chain.has(module)) return;
    if (module.state === "failed") throw module.error;
    if (module.format === "native-esm") return yield* this.#evaluateNativeEsm(module, chain, canWait);
    if (module.unit?.body === "async" && !canWait) {
      const message = `${module.file} has top-level await, so require() cannot load it. Use import().`;
      throw codedError("ERR_REQUIRE_ASYNC_MODULE", message);
    }

    chain.add(module);
    try {
      for (const edge of module.edges ?? []) {
        try {
          if (edge.module.state !== "done") yield* this.#evaluate(edge.module, chain, canWait);
        } catch (error) {
          if (module.origin === "plugin") this.#options.tracer.blame(error, placeOf(module, edge.statement));
          throw error;
        }
        this.#fillGaps(module, edge);
      }
      if (module.state === "linked") this.#start(module, chain);
      if (module.settling) yield module.settling;
      if ("error" in module) throw module.error;
    } finally {
      chain.delete(module);
    }
  }

  #start(module: Module, chain: Set<Module>): void {
    const { file, format, handle } = module;
    const outer = this.#chain;
    this.#chain = chain;
    module.state = "running";
    if (module.origin === "plugin") this.#options.files.add(file);
    try {
      if (format !== "source") handle.exports = format === "json" ? readJson(file) : nativeRequire(file);
      const result = module.body?.();
      if (module.unit?.body !== "async") finish(module);
      else {
        module.settling = (result as Promise<unknown>).then(
          () => finish(module),
          (error) => void fail(module, error),
        );
      }
    } catch (error) {
      fail(module, error);
    } finally {
      this.#chain = outer;
    }
  }

  *#evaluateNativeEsm(module: Module, chain: Set<Module>, canWait: boolean): Generator<Promise<void>, void> {
    const { natives } = this.#options;
    if (canWait && !natives.imported(module.file)) {
      // Node keeps the failure, and gives it again.
      let failure: { error: unknown } | undefined;
      yield natives.import(module.file).catch((error) => {
        failure = { error };
      });
      if (failure) throw failure.error;
      if (module.state !== "linked" || module.format !== "native-esm") return;
    }
    try {
      module.handle.exports = natives.imported(module.file)?.exports ?? nativeRequire(module.file);
      finish(module);
    } catch (error) {
      if (codeOf(error) !== "ERR_REQUIRE_ESM") throw error;
      // Before 20.19 Node cannot require an ES module, so the space runs a copy.
      module.format = "source";
      module.state = "new";
      this.#link(module);
      yield* this.#evaluate(module, chain, canWait);
    }
  }
}
