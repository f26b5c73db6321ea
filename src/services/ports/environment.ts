import * as Context from "effect/Context";

/** Port: the variables and folders that a host lives among. Nothing is created by reading a member. */
export class Environment extends Context.Tag("chela/Environment")<
  Environment,
  {
    readonly variables: Readonly<Record<string, string | undefined>>;
    readonly stateDir: string;
    /** `stateDir`, made if it can be: plugins take it that the folder is there. */
    readonly stateDirForPlugins: () => string;
    readonly machineName: string;
    /** What relative paths in the config start from: the config file's folder, else the working directory. */
    readonly configDir: string;
    /** An absolute path for `path`, with a leading `~` expanded. */
    readonly resolvePath: (base: string, path: string) => string;
    /** Makes a folder and its parents, for their owner alone. */
    readonly makeFolder: (path: string) => Promise<unknown>;
    /** A copy to hand to a plugin, which counts on a `Buffer`'s methods where the runtime has them. */
    readonly copyBytes: (bytes: Uint8Array) => Buffer;
  }
>() {}
