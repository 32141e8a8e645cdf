"""Every filter of a query reaches its effect, under its column's name, in each ORM's notation."""

# A query is easier to read on one line.
# ruff: noqa: E501

import pytest

from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import QUERIES
from checkyourself.rules.handlers.report import reach
from tests.support.examples import run, words_for_field
from tests.support.projects import project_of

PRISMA = "import { PrismaClient } from '@prisma/client'; const db = new PrismaClient()"
DRIZZLE = """import { and, eq, inArray, or, sql } from 'drizzle-orm'
import { drizzle } from 'drizzle-orm/node-postgres'
import { pgTable } from 'drizzle-orm/pg-core'
const notes = pgTable('memos', {}), members = pgTable('members', {})
const indexed = pgTable('drafts', {}, () => [])
const db = drizzle(url, { schema: { notes } })"""
KYSELY = "import { Kysely } from 'kysely'; const db = new Kysely({})"
KNEX = "import knex from 'knex'; const db = knex({})"
SEQUELIZE = "import { Model, Op } from 'sequelize'; class Note extends Model {}"
TYPEORM = """import { Brackets, DataSource } from 'typeorm'
class Note {}
const notes = new DataSource({}).getRepository(Note)"""
MONGOOSE = "import mongoose from 'mongoose'; const Note = mongoose.model('Note', schema)"
SUPABASE = "import { createClient } from '@supabase/supabase-js'; const db = createClient(url, key)"
PG = "import { Pool } from 'pg'; import postgres from 'postgres'; const db = new Pool()"
ALCHEMY = """from sqlalchemy import delete, func, or_, orm, select, text, update
class Note(orm.DeclarativeBase): pass
class Member(orm.DeclarativeBase): pass
db = orm.Session()
def notes(): return select(Note)
def owned(query, user): return query.where(Note.owner == user)"""
DJANGO = """from django.db.models import Model, Q
from django.shortcuts import get_object_or_404
class Note(Model): pass"""

BOTH = "id=input owner=session"
EITHER = "id=input or.owner=session or.state=open"
ANY = "or.id=input or.owner=session"
JAVASCRIPT = [
    (PRISMA, "db.note.findMany({ where: { AND: [{ id: input.id }, { owner: user }] } })", BOTH),
    (PRISMA, "db.note.deleteMany({ where: { id: input.id, OR: [{ owner: user }, { state: 'open' }] } })", EITHER),
    (PRISMA, "db.note.count({ where: { team: { members: { some: { owner: user } } } } })", "team.members.some.owner=session"),
    (PRISMA, "db.note.groupBy({ by: ['a'], where: { NOT: { owner: user } } })", "not.owner=session"),
    (PRISMA, "db.$transaction((tx) => tx.note.update({ where: { id: input.id, owner: user }, data: {} }))", BOTH),
    (PRISMA, "const where = { id: input.id }\nwhere.owner = user\ndb.note.aggregate({ where })", BOTH),
    (PRISMA, "const own = ({ args, query }) => { args.where = { ...args.where, owner: user }; return query(args) }\ndb.$extends({ query: { $allModels: { $allOperations: own } } }).note.findMany({ where: { id: input.id } })", BOTH),
    (PRISMA, "db.$queryRaw`select * from notes where \"id\" = ${input.id} and n.\"owner\" = ${user}`", BOTH),
    (DRIZZLE, "db.delete(notes).where(and(eq(notes.id, input.id), or(eq(notes.owner, user), eq(notes.state, 'open'))))", EITHER),
    (DRIZZLE, "const all = [inArray(notes.id, input.ids)]\nif (input.a) all.push(eq(user, notes.owner))\ndb.update(notes).set({}).where(and(...all))", BOTH),
    (DRIZZLE, "db.query.notes.findFirst({ where: (t, { and, eq }) => and(eq(t.id, input.id), eq(t.owner, user)) })", BOTH),
    (DRIZZLE, "db.select().from(notes).innerJoin(members, and(eq(members.team, notes.team), eq(members.owner, user))).where(sql`${notes.id} = ${input.id}`)", BOTH),
    (DRIZZLE, "db.select().from(notes).leftJoin(members, eq(members.owner, user))", "or.owner=session"),
    (KYSELY, "db.selectFrom('notes').where('id', '=', input.id).where((eb) => eb.or([eb('owner', '=', user), eb('state', '=', 'open')]))", EITHER),
    (KYSELY, "db.updateTable('notes').set({}).where(({ eb, and }) => and([eb('id', '=', input.id), eb('owner', '!=', user)]))", "id=input not.owner=session"),
    (KNEX, "db('notes').whereIn('id', input.ids).andWhere({ owner: user }).del()", BOTH),
    (KNEX, "db('notes').where('id', input.id).orWhere('owner', user)", ANY),
    (KNEX, "db('notes').where('id', input.id).where(function () { this.where('owner', user).orWhere('state', 'open') })", EITHER),
    (KNEX, "const query = db('notes')\nquery.where('id', input.id)\nquery.whereRaw('owner = ?', [user])\nquery", BOTH),
    (SEQUELIZE, "Note.destroy({ where: { id: input.id, [Op.or]: [{ owner: user }, { state: 'open' }] } })", EITHER),
    (SEQUELIZE, "Note.update(input, { where: { id: input.id, owner: user } })", BOTH),
    (SEQUELIZE, "Note.findByPk(input.id, { include: [] })", "id=input"),
    (TYPEORM, "notes.find({ where: [{ id: input.id }, { owner: user }] })", ANY),
    (TYPEORM, "notes.update({ id: input.id, owner: user }, input)", BOTH),
    (TYPEORM, "notes.createQueryBuilder('n').where('n.id = :id', { id: input.id }).andWhere('n.owner IN (:...all)').setParameter('all', user)", BOTH),
    (TYPEORM, "notes.createQueryBuilder('n').where('n.owner = :user', { user }).where('n.id = :id', { id: input.id })", "id=input"),
    (TYPEORM, "notes.createQueryBuilder().where('id = :id', { id: input.id }).andWhere(new Brackets((q) => { q.where('owner = :user', { user }); q.orWhere(\"state = 'open'\") }))", EITHER),
    (TYPEORM, "notes.createQueryBuilder().where('id = :id', { id: input.id }).orWhere(\"state = 'open'\").andWhere('owner = :user', { user })", f"{ANY} or.state=open"),
    (MONGOOSE, "Note.findOne({ id: input.id, $or: [{ owner: user }, { state: 'open' }] }, { text: 1 })", EITHER),
    (MONGOOSE, "Note.find({ id: input.id }).where('owner').equals(user)", BOTH),
    (MONGOOSE, "Note.aggregate([{ $match: { id: input.id, owner: user } }, { $limit: 1 }])", BOTH),
    (SUPABASE, "db.from('notes').delete().match({ id: input.id }).or(`owner.eq.${user.id},state.eq.open`)", EITHER),
    (SUPABASE, "let query = db.from('notes').select()\nif (input.a) query = query.eq('id', input.id)\nelse query = query.neq('owner', user)\nquery", "id=input not.owner=session"),
    (PG, "db.query(\"delete from notes where id = $2 and (owner = $1 or state = 'open')\", [user, input.id])", EITHER),
    (PG, "db.query({ text: 'select * from notes where id = any($1) or $2 = owner', values: [input.ids, user] })", ANY),
    (PG, "postgres(url)`update notes set a = ${1} where id = ${input.id} and owner = ${user}`", BOTH),
    ("", "db.prepare('select * from notes where id = ? and owner = ?').get(input.id, user)", BOTH),
]  # fmt: skip
PYTHON = [
    (ALCHEMY, "db.query(Note).filter_by(id=input.id).filter(or_(Note.owner == user, Note.state == 'open'))", EITHER),
    (ALCHEMY, "db.scalars(select(Note).where(Note.id.in_(input.ids), (Note.owner == user) | (Note.state == 'open')))", EITHER),
    (ALCHEMY, "db.execute(delete(Note).where((Note.id == input.id) & (user == Note.owner)))", BOTH),
    (ALCHEMY, "select(Note).join(Member, Member.owner == user).where(func.lower(Note.id) == input.id)", BOTH),
    (ALCHEMY, "query = notes()\nquery = owned(query, user)\nquery = query.where(Note.id == input.id)\ndb.execute(query)", BOTH),
    (ALCHEMY, "query = notes().where(Note.id == input.id)\nquery.where(Note.owner == user)\nquery", "id=input"),
    (ALCHEMY, "select(Note).where(Note.owner != user, Note.team.has(id=input.id))", "not.owner=session team.id=input"),
    (ALCHEMY, "db.execute(text('select * from notes where id = :a and owner = :b'), {'a': input.id, 'b': user})", BOTH),
    (DJANGO, "Note.objects.filter(Q(owner=user) | Q(state='open'), id=input.id).delete()", EITHER),
    (DJANGO, "Note.objects.filter(team__members=user).exclude(state='open').filter(~Q(id=input.id))", "not.id=input not.state=open team.members=session"),
    (DJANGO, "get_object_or_404(Note.objects.filter(owner=user), id=input.id)", BOTH),
    (DJANGO, "user.note_set.get(id=input.id)", "id=input user=session"),
]  # fmt: skip


def query_of(ecosystem, setup, code):
    interp, _ = run(ecosystem, setup, code)
    (query,) = (effect for effect in interp.effects if effect.action in QUERIES)
    return query


@pytest.mark.parametrize(
    ("ecosystem", "setup", "code", "expected"),
    [
        pytest.param(ecosystem, *case, id=case[1])
        for ecosystem, cases in (("npm", JAVASCRIPT), ("pypi", PYTHON))
        for case in cases
    ],
)
def test_a_query_keeps_its_filters(ecosystem, setup, code, expected):
    keys = query_of(ecosystem, setup, code).keys

    assert sorted(word for key in keys for word in words_for_field(key)) == expected.split()
    assert all(key.column in ("id", "owner", "state", "members", "user") for key in keys)
    assert all(key.always_applies != key.name.startswith(("or.", "not.")) for key in keys)


@pytest.mark.parametrize(
    ("code", "target", "in_ids"),
    [
        ("db.select().from(notes)", "memos", "read memos"),
        ("db.query.notes.findMany()", "memos", "read notes"),
        ("db.transaction((tx) => tx.query.notes.findMany())", "memos", "read notes"),
        ("db.delete(indexed)", "drafts", "delete a_table"),
    ],
)
def test_a_drizzle_table_goes_by_its_name_and_ids_keep_their_spelling(code, target, in_ids):
    query = query_of("npm", DRIZZLE, code)

    assert (query.target, reach(query)) == (target, in_ids)


def test_convex_keeps_the_filters_of_an_index_and_of_a_condition():
    code = """import { query } from "./_generated/server";
    export const list = query({ handler: (ctx, { team, id }) => ctx.db.query("notes")
      .withIndex("by_team", (q) => q.eq("team", team).gt("rank", 1))
      .filter((q) => q.or(q.eq(id, q.field("id")), q.eq(q.field("state"), "open"))).collect() });"""

    (handler,) = all_handlers(project_of({"convex/notes.ts": code}))

    (query,) = handler.doing(*QUERIES)
    said = [word for key in query.keys for word in words_for_field(key)]
    assert said == ["team=input", "rank=1", "or.id=input", "or.state=open"]
