import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as ExecutionStrategy from "effect/ExecutionStrategy";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";

/**
 * `Layer.build` spends ten times the steps of a typical service on sharing it, which a stack never does. So a layer that
 * is just one Effect, as `Layer.effect` and `Layer.scoped` make, is run as such. This looks inside Effect's own type, and
 * any shape that it does not know is built in the usual way.
 */
const buildOne = <Out, E, In>(
  layer: Layer.Layer<Out, E, In>,
): Effect.Effect<Context.Context<Out>, E, In | Scope.Scope> => {
  const { _op_layer: kind, effect } = layer as {
    _op_layer?: string;
    effect?: Effect.Effect<Context.Context<Out>, E, In>;
  };
  if (effect && kind === "FromEffect") return effect;
  if (!effect || kind !== "Scoped") return Layer.build(layer);
  return Effect.scopeWith((outer) =>
    Effect.flatMap(Scope.fork(outer, ExecutionStrategy.sequential), (own) => Scope.extend(effect, own)),
  );
};

/**
 * Layers that are built one on another, and close in reverse. It does what a chain of `Layer.provideMerge` does, in a
 * fraction of the start-up time, and shares no layer with another host.
 */
export class Stack<Out, E, In> {
  static readonly empty = new Stack<never, never, never>(Effect.succeed(Context.empty()));

  private constructor(private readonly build: Effect.Effect<Context.Context<Out>, E, In | Scope.Scope>) {}

  add<Out2, E2, In2>(layer: Layer.Layer<Out2, E2, In2>): Stack<Out | Out2, E | E2, In | Exclude<In2, Out>> {
    const both = Effect.flatMap(this.build, (below) =>
      buildOne(layer).pipe(
        Effect.mapInputContext(
          (outer: Context.Context<never>) => Context.merge(outer, below) as Context.Context<In2 | Scope.Scope>,
        ),
        Effect.map((added) => Context.merge(below, added)),
      ),
    );
    return new Stack<Out | Out2, E | E2, In | Exclude<In2, Out>>(both);
  }

  /** Runs `step` on all that has been built so far. */
  tap(step: (services: Context.Context<Out>) => Effect.Effect<unknown>): Stack<Out, E, In> {
    return new Stack(Effect.tap(this.build, step));
  }

  toLayer(): Layer.Layer<Out, E, Exclude<In, Scope.Scope>> {
    return Layer.scopedContext(this.build);
  }
}
