"""Times reading and replaying a long history: `python -m tests.benchmarks.migrations [COUNT]`."""

import sys
import time

from checkyourself.database.databases import client_databases
from tests.support.projects import project_of

KINDS = (
    """-- A new feature.
create table public.t{n} (
  id uuid primary key default gen_random_uuid(),
  user_id uuid not null references auth.users on delete cascade,
  title text not null,
  status text not null default 'draft' check (status in ('draft', 'done')),
  created_at timestamptz not null default now()
);
create index on public.t{n} (user_id);
alter table public.t{n} enable row level security;
create policy "Owners read" on public.t{n} for select using (auth.uid() = user_id);
create policy "Owners write" on public.t{n} for insert with check (auth.uid() = user_id);
""",
    """alter table t{n} add column note text, add column updated_at timestamptz;
create function touch_{n}() returns trigger language plpgsql as $$
begin new.updated_at = now(); return new; end $$;
create trigger touch before update on t{n} for each row execute function touch_{n}();
""",
    """drop policy if exists "Owners write" on t{n};
do $$ begin
  if not exists (select 1 from pg_policies where tablename = 't{n}' and policyname = 'Edit') then
    create policy "Edit" on t{n} for update to authenticated using (auth.uid() = user_id);
  end if;
end $$;
""",
    """revoke update on t{n} from anon, authenticated;
grant update (title, note) on t{n} to authenticated;
alter table t{n} rename column note to body;
alter table t{n} rename to items_{n};
""",
)


def history(count):
    return {
        f"supabase/migrations/{n:06}_change.sql": KINDS[n % len(KINDS)].format(n=n // len(KINDS))
        for n in range(count)
    }


def main(count=2000):
    project = project_of(history(int(count)))
    start = time.process_time()
    (database,) = client_databases(project)
    seconds = time.process_time() - start
    tables = len(database.catalog.relations)
    print(f"{len(database.files):,} migrations, {tables:,} tables: {seconds:.2f} s of CPU time")


if __name__ == "__main__":
    main(*sys.argv[1:])
