/** Putting off a heavy import until it is needed. */

export type LazyRuntimeLoader<T> = (() => Promise<T>) & {
  /** The load, if one has begun. */
  peek: () => Promise<T> | undefined;
  clear: () => void;
};

/** Imports once. A failure is remembered too, until `clear`. */
export const createLazyRuntimeSurface = <Module, Surface>(
  importer: () => Promise<Module>,
  select: (module: Module) => Surface,
): LazyRuntimeLoader<Surface> => {
  let loading: Promise<Surface> | undefined;
  const load = (): Promise<Surface> => {
    loading ??= Promise.resolve().then(importer).then(select);
    return loading;
  };
  const clear = (): void => {
    loading = undefined;
  };
  return Object.assign(load, { peek: () => loading, clear });
};

export const createLazyRuntimeModule = <Module>(importer: () => Promise<Module>): LazyRuntimeLoader<Module> =>
  createLazyRuntimeSurface(importer, (module) => module);

export const createLazyRuntimeNamedExport = <Module, const Key extends keyof Module>(
  importer: () => Promise<Module>,
  key: Key,
): (() => Promise<Module[Key]>) => createLazyRuntimeSurface(importer, (module) => module[key]);

/** A function that loads its implementation when called. */
export const createLazyRuntimeMethod =
  <Surface, Args extends unknown[], Result>(
    load: () => Promise<Surface>,
    select: (surface: Surface) => (...args: Args) => Result,
  ) =>
  async (...args: Args): Promise<Awaited<Result>> =>
    await select(await load())(...args);

export const createLazyRuntimeMethodBinder =
  <Surface>(load: () => Promise<Surface>) =>
  <Args extends unknown[], Result>(
    select: (surface: Surface) => (...args: Args) => Result,
  ): ((...args: Args) => Promise<Awaited<Result>>) =>
    createLazyRuntimeMethod(load, select);
