/** The contract spells many shapes inline, in the method that takes them. These give such a shape a name. */

export type Argument<Method> =
  NonNullable<Method> extends (first: infer First, ...rest: never) => unknown ? First : never;

export type Result<Method> = NonNullable<Method> extends (...args: never) => infer Value ? Awaited<Value> : never;
