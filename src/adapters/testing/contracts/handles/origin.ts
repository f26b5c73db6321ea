import type { Frame, FrameReader } from "../frames.js";

const STACK_FRAMES = 40;
/** A longer line of descent is worked out and let go, so that a busy plugin cannot fill the memory. */
const LONGEST_LINE = 32;

const stackHere = (): Error => {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = STACK_FRAMES;
  const here = new Error();
  Error.stackTraceLimit = limit;
  return here;
};

/**
 * Where an async resource came from. The nearest frame of the plugin's or the host's says whose it is. A library or
 * Node may open one later, with neither on the stack, and then it belongs to whoever set that work off.
 */
export class Origin {
  private readonly here = stackHere();
  private depth: number;
  private verdict: { readonly frame: Frame | undefined } | undefined;

  constructor(
    private readonly read: FrameReader,
    private parent?: Origin,
  ) {
    if (parent && parent.depth >= LONGEST_LINE) parent.pluginFrame();
    this.depth = (parent?.depth ?? 0) + 1;
  }

  /** From the resource outwards, less the watcher's own frames. */
  frames(): ReadonlyArray<Frame> {
    const all = this.read(this.here.stack);
    return all.slice(all.findIndex(({ whose }) => whose !== "host"));
  }

  /** Nothing if it is not the plugin's. */
  pluginFrame(): Frame | undefined {
    this.verdict ??= { frame: this.judge() };
    this.parent = undefined;
    this.depth = 0;
    return this.verdict.frame;
  }

  private judge(): Frame | undefined {
    const frames = this.frames();
    const nearest = frames.find(({ whose }) => whose === "plugin" || whose === "host");
    if (nearest) return nearest.whose === "plugin" ? nearest : undefined;
    // Fibers take turns in one task, so what went before a fiber says nothing of it.
    return frames.some(({ file }) => /node_modules[\\/]effect[\\/]/.test(file))
      ? undefined
      : this.parent?.pluginFrame();
  }
}
