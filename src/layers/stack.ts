import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as FiberRef from "effect/FiberRef";
import * as Layer from "effect/Layer";
import * as Scope from "effect/Scope";

/** One build of a stack. Its maps grow in place, since a copy for each layer would cost more than most layers do. */
class Build {
  /** The services that it has made so far. */
  readonly made = new Map<string, unknown>();
  /** The fiber's context: those, over the ones that it was given. */
  private visible: Context.Context<never>;

  constructor(
    given: Context.Context<never>,
    private readonly scope: Scope.Scope,
  ) {
    this.visible = given;
  }

  /**
   * Gives the layers from here on a scope of their own, so that what they add to it later still closes in their place.
   * It is closed in their context: from any other, Effect would work out the difference for each finalizer.
   */
  readonly nextScope = Effect.flatMap(Scope.make(), (own) => {
    this.visible = Context.add(this.visible, Scope.Scope, own);
    const enter = FiberRef.set(FiberRef.currentContext, this.visible);
    return Effect.zipRight(
      Scope.addFinalizerExit(this.scope, (exit) => Effect.zipRight(enter, Scope.close(own, exit))),
      enter,
    );
  });

  readonly take = ({ unsafeMap }: Context.Context<never>): Effect.Effect<void> => {
    for (const [key, service] of unsafeMap) {
      this.made.set(key, service);
      this.visible.unsafeMap.set(key, service);
    }
    // A layer may have left the fiber with a copy.
    return FiberRef.set(FiberRef.currentContext, this.visible);
  };
}

type Step = (build: Build) => Effect.Effect<unknown, unknown, unknown>;

/**
 * `Layer.build` spends ten times the steps of a typical service on sharing it, which a stack never does. So a layer that
 * is just one Effect, as `Layer.effect` and `Layer.scoped` make, is run as such. This looks inside Effect's own type, and
 * any shape that it does not know is built in the usual way.
 */
const effectOf = <Out, E, In>(layer: Layer.Layer<Out, E, In>, ...kinds: ReadonlyArray<string>) => {
  const { _op_layer: kind = "", effect } = layer as {
    _op_layer?: string;
    effect?: Effect.Effect<Context.Context<Out>, E, In>;
  };
  return kinds.includes(kind) ? effect : undefined;
};

/** As `Layer.build`, for a layer that nothing shares. */
export const buildAlone = <Out, E, In>(
  layer: Layer.Layer<Out, E, In>,
): Effect.Effect<Context.Context<Out>, E, In | Scope.Scope> =>
  effectOf(layer, "FromEffect", "Scoped") ?? Layer.build(layer);

const stepFor = (layer: Layer.Layer<never, unknown, unknown>): Step => {
  const unscoped = effectOf(layer, "FromEffect");
  return ({ nextScope, take }) => Effect.flatMap(unscoped ?? Effect.zipRight(nextScope, buildAlone(layer)), take);
};

/**
 * Layers that are built one on another, and close in reverse. It does what a chain of `Layer.provideMerge` does, in a
 * fraction of the start-up time, and shares no layer with another host.
 */
export class Stack<Out, E, In> {
  static readonly empty = new Stack<never, never, never>([({ nextScope }) => nextScope]);

  private constructor(private readonly steps: ReadonlyArray<Step>) {}

  add<Out2, E2, In2>(layer: Layer.Layer<Out2, E2, In2>): Stack<Out | Out2, E | E2, In | Exclude<In2, Out>> {
    return new Stack([...this.steps, stepFor(layer)]);
  }

  /** Runs `step` on all that has been built so far. */
  tap(step: (services: Context.Context<Out>) => Effect.Effect<unknown>): Stack<Out, E, In> {
    return new Stack([...this.steps, ({ made }) => step(Context.unsafeMake(made))]);
  }

  toLayer(): Layer.Layer<Out, E, Exclude<In, Scope.Scope>> {
    const all = Effect.gen(this, function* () {
      const given = yield* Effect.context<Scope.Scope>();
      // Whoever builds or closes the stack gets their own context back.
      const contained = Effect.locally(FiberRef.currentContext, given);
      const scope = yield* Scope.make();
      yield* Scope.addFinalizerExit(yield* Effect.scope, (exit) => contained(Scope.close(scope, exit)));
      const build = new Build(given, scope);
      yield* contained(Effect.forEach(this.steps, (step) => step(build), { discard: true }));
      return Context.unsafeMake(build.made);
    });
    return Layer.scopedContext(all as Effect.Effect<Context.Context<Out>, E, In | Scope.Scope>);
  }
}
