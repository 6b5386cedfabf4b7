type Write = (fields: object, message: string) => void;

/** The part of pino's logger that we use. */
export interface Log {
  debug: Write;
  info: Write;
  warn: Write;
  error: Write;
}
