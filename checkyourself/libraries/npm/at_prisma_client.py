"""Prisma."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins, prisma, sql

LIBRARY = Library(
    "import { Prisma, PrismaClient } from '@prisma/client'\nconst db = new PrismaClient()",
    Model(
        "**.$extends",
        prisma.extended,
        "db.$extends({})",
        "!gives:opaque",
    ),
    Model(
        "**.Prisma.defineExtension",
        builtins.unchanged,
        "Prisma.defineExtension(input)",
        "gives:input",
    ),
    Model(
        "**.Prisma.sql",
        sql.fragment,
        "Prisma.sql`select * from notes where id = ${input.id}`",
        "read notes id=input",
    ),
    Model(
        "**.${query,execute}Raw{,Unsafe}",
        sql.run,
        "db.$queryRaw`select * from notes where id = ${input.id}`",
        "read notes id=input",
    ),
    Model(
        "**.PrismaClient.**.*.{find{Unique,First}{,OrThrow},findMany,count,aggregate,groupBy} "
        "**.PrismaClient.**.*.{upsert,{create,update,delete}{,Many},{create,update}ManyAndReturn}"
        "",
        prisma.query,
        "db.note.delete({ where: { id: input.id } })",
        "delete note id=input",
    ),
)
