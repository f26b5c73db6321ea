import { Console } from "node:console";

type Done = (error?: Error | null) => void;

/** Bun calls back for an empty write at once, so an exit that waited for one would cut the output short. */
const waitBehindEarlierWrites = (stream: NodeJS.WriteStream): void => {
  const write = stream.write.bind(stream);
  const waiting: Done[] = [];
  let unfinished = 0;
  stream.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const done = rest.find((argument): argument is Done => typeof argument === "function");
    const encoding = rest.find((argument): argument is BufferEncoding => typeof argument === "string");
    if (chunk === "" && done && unfinished > 0) {
      waiting.push(done);
      return false;
    }
    unfinished++;
    const finish: Done = (error) => {
      if (--unfinished === 0) for (const next of waiting.splice(0)) next();
      done?.(error);
    };
    try {
      return write(chunk, encoding, finish);
    } catch (thrown) {
      unfinished--;
      throw thrown;
    }
  };
};

/** Has Bun's standard streams do what the CLI counts on. Its own console would go past `process.stdout.write`. */
export const makeStreamsAsOnNode = (): void => {
  for (const stream of [process.stdout, process.stderr]) waitBehindEarlierWrites(stream);
  Object.assign(console, new Console(process.stdout, process.stderr));
};
