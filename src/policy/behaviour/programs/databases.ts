import type { Behaviour } from '../../../base/types.ts';
import type { Command } from '../command.ts';
import type { Spec, Table } from '../table.ts';
import { QUERIES } from './common.ts';

const LOSES_DATA =
  /\b(drop\w*|delete\w*|truncate|alter|update\w*|replace(One| into)|remove|flush(all|db)|del|unlink|shutdown)\b/i;

/** What a text in a database's own language does. */
export function behaviourOfStatement(text: string): Behaviour {
  return LOSES_DATA.test(text.replace(/\b(updated|deleted|dropped)\w*/gi, '')) ? 'destroy' : 'code';
}

/** It runs the statements after one of these options, or its operands past the first `skip`, or else its input. */
function client(inline: string, skip = Infinity, options: Spec['options'] = {}): Spec {
  const judge = (command: Command): void => {
    const statements = [...command.values(inline), ...command.operands.slice(skip)];
    command.runsCode(statements);
    command.does(behaviourOfStatement([...statements, command.shell.input].join('\n')));
    for (const word of command.operands) command.findings.mentions(word);
    // What a file holds is not on the card.
    if (command.has('-f --file -init') || statements.some((text) => /(^|\s)(\\i|\.read|source)\s/.test(text)))
      command.findings.part.fixed = false;
  };
  return { options: { ...options, text: `${inline} ${options.text ?? ''}` }, judge };
}

export const DATABASES: Table = {
  'psql|pgcli': client('-c --command'),
  'mysql|mariadb|mycli': client('-e --execute'),
  'sqlite3|duckdb': { ...client('-cmd -c', 1), wordOptions: true },
  'mongo|mongosh': client('--eval'),
  'redis-cli|valkey-cli': client('--eval', 0, { text: '-h -p -n -u -a' }),
  'clickhouse-client|sqlcmd|cqlsh|snowsql': client('-q -Q --query -e'),
  'bq query': client('--sql', 0),
  pg_isready: QUERIES,
  'dropdb|dropuser|pg_restore|mongorestore|pg_resetwal': 'destroy',
  'mysqladmin|bq drop|rm': 'destroy',
  'pg_ctl|pg_ctlcluster': 'system',
  'alembic|flyway|liquibase|goose|dbmate|migrate|diesel|sqlx|atlas downgrade|down|drop|clean|reset|rollback|undo':
    'destroy',
  'diesel|sqlx database|migration|migrate drop|reset|revert|redo': 'destroy',
  'alembic history|heads|current|check': QUERIES,
  'sqlc generate|vet|compile': 'build',
  sqlfluff: 'build',
};
