export type AuthHost = Record<never, never>;
