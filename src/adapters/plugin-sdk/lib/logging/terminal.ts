/** A plugin's own way to the terminal, for its commands. The host never prints through these. */
// biome-ignore-all lint/suspicious/noConsole: it is the plugin that prints, as if it had called the console itself

/** Where a command prints, and how it ends. */
export interface RuntimeEnv {
  log(...args: unknown[]): void;
  error(...args: unknown[]): void;
  exit(code: number): void;
}

export interface OutputRuntimeEnv extends RuntimeEnv {
  writeStdout(value: string): void;
  writeJson(value: unknown, space?: number): void;
}

const writeStdout = (value: string): void => void process.stdout.write(value.endsWith("\n") ? value : `${value}\n`);

const runtimeThat = (exit: RuntimeEnv["exit"]): OutputRuntimeEnv => ({
  log: (...args) => console.log(...args),
  error: (...args) => console.error(...args),
  writeStdout,
  writeJson: (value, space = 2) => writeStdout(JSON.stringify(value, null, space)),
  exit,
});

export const defaultRuntime: OutputRuntimeEnv = runtimeThat((code) => process.exit(code));

/** Its `exit` throws, and the process goes on. */
export const createNonExitingRuntime = (): OutputRuntimeEnv =>
  runtimeThat((code) => {
    throw Object.assign(new Error(`exit ${code}`), { name: "ExitError", code });
  });

const painted =
  (color: number) =>
  (text: string): string =>
    process.stdout.isTTY && process.stdout.hasColors() ? `\x1b[${color}m${text}\x1b[39m` : text;

export const danger = painted(31);
export const success = painted(32);
export const warn = painted(33);
export const info = painted(36);
