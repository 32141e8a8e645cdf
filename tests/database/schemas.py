"""People and their notes, as each tool defines them."""

SCHEMAS = {}

SCHEMAS["SQL"] = {
    "db/migrations/1_a.sql": """
        create table folk (id int primary key, mail text not null, password text,
          rank text default 'low' check (rank in ('low', 'high')));
        create table notes (id int primary key, made date, title text, writer int references folk);
        create table gone (id int);""",
    "db/migrations/2_b.sql": """
        alter table folk rename to people; drop table gone;
        create unique index on people (mail);
        alter table notes alter writer set not null, add unique (writer, title);""",
}
SCHEMAS["MySQL"] = {
    "schema.sql": """
        CREATE TABLE `people` (`id` INT AUTO_INCREMENT PRIMARY KEY, `mail` VARCHAR(9) NOT NULL,
          `rank` ENUM('low', 'high') DEFAULT 'low', UNIQUE KEY `one` (`mail`)) ENGINE=InnoDB;
        CREATE TABLE `notes` (`id` INT AUTO_INCREMENT, `title` TEXT, `writer` INT NOT NULL,
          PRIMARY KEY (`id`), KEY `by` (`title`), UNIQUE (`writer`, `title`),
          CONSTRAINT `fk` FOREIGN KEY (`writer`) REFERENCES `people` (`id`));
        ALTER TABLE `notes` ADD `made` DATETIME AFTER `id`;"""
}
SCHEMAS["Prisma"] = {
    "prisma/schema.prisma": """
enum Rank {
  low
  high @map("HIGH")
}
model Person {
  id       Int    @id @default(autoincrement())
  mail     String @unique // @default("not this")
  password String @default("}")
  rank     Rank   @default(low)
  notes    Note[]
  @@map("people")
}
model Note {
  id       Int      @id
  made     DateTime @default(now())
  title    String?
  writerId Int      @map("writer_id")
  writer   Person   @relation("by", fields: [writerId],
    references: [id], onDelete: Cascade)
  @@unique([writerId, title(sort: Desc)])
}
""",
    "src/db.ts": "export const db = new PrismaClient({ omit: { person: { password: true } } });",
}
SCHEMAS["Drizzle"] = {
    "db/shared.ts": """
        import { pgTableCreator, serial, timestamp } from "drizzle-orm/pg-core";
        export const create = pgTableCreator((name) => `app_${name}`);
        export const id = () => serial("id").primaryKey();
        export const stamps = { made: timestamp("made").defaultNow() };""",
    "db/schema.ts": """
        import { relations } from "drizzle-orm";
        import * as pg from "drizzle-orm/pg-core";
        import { create as createTable, id, stamps } from "./shared";
        const rank = pg.pgEnum("rank", ["low", "high"]);
        export const personTable = createTable("people", (t) => ({
          id: id(), mail: t.text().notNull().unique(), rank: rank("rank").default("low"),
        }));
        export const notes = pg.pgTable("notes", {
          id: id(), ...stamps, title: pg.text("title"), writerId: pg.integer("writer_id").notNull(),
        }, (t) => [pg.uniqueIndex("one").on(t.writerId, t.title)]);
        export const noteRelations = relations(notes, ({ one }) => ({
          writer: one(personTable, { fields: [notes.writerId], references: [personTable.id] }),
        }));""",
}
SCHEMAS["Mongoose"] = {
    "models/person.js": """
        const mongoose = require("mongoose");
        const shape = new mongoose.Schema({
          mail: { type: String, required: [true, "Needed"], unique: true },
          password: { type: String, select: false },
          rank: { type: String, enum: ["low", "high"], default: "low" },
        }, { collection: "people" });
        module.exports = mongoose.models.Person || mongoose.model("Person", shape);""",
    "models/note.ts": """
        import { Schema, model } from "mongoose";
        const stamps = { made: Date };
        const NoteSchema = new Schema<Note>({
          ...stamps, title: String, tags: [{ name: String }],
          writer: { type: Schema.Types.ObjectId, ref: "Person", required: true },
        });
        NoteSchema.index({ writer: 1, title: -1 }, { unique: true });
        export default model<Note>("Note", NoteSchema);""",
}
SCHEMAS["NestJS"] = {
    "src/schemas.ts": """
        import { Prop, Schema, SchemaFactory } from "@nestjs/mongoose";
        class Stamped { @Prop() made: Date; }
        @Schema({ collection: "people" })
        export class Person {
          @Prop({ required: true, unique: true }) mail: string;
          @Prop({ select: false }) password: string;
          @Prop({ default: "low" }) rank: string;
        }
        @Schema()
        export class Note extends Stamped {
          @Prop() title: string;
          @Prop({ type: Types.ObjectId, ref: Person.name, required: true }) writer: Person;
        }
        export const NoteSchema = SchemaFactory.createForClass(Note);
        NoteSchema.index({ writer: 1, title: 1 }, { unique: true });"""
}
SCHEMAS["Sequelize"] = {
    "models/person.js": """
        module.exports = (sequelize, DataTypes) => {
          const Human = sequelize.define("Person", {
            mail: { type: DataTypes.STRING, allowNull: false, unique: true },
            password: DataTypes.STRING,
            rank: { type: DataTypes.ENUM("low", "high"), defaultValue: "low" },
          }, { tableName: "people", defaultScope: { attributes: { exclude: ["password"] } } });
          Human.associate = (models) => Human.hasMany(models.Note, { foreignKey: "writerId" });
          return Human;
        };""",
    "models/note.js": """
        const { Model, DataTypes } = require("sequelize");
        const stamps = { made: DataTypes.DATE };
        module.exports = (sequelize) => {
          class Note extends Model {
            static associate({ Person }) {
              this.belongsTo(Person, { as: "writer", foreignKey: { allowNull: false } });
            }
          }
          Note.init({ ...stamps, title: DataTypes.TEXT }, {
            sequelize, indexes: [{ unique: true, fields: ["writerId", "title"] }],
          });
          return Note;
        };""",
}
SCHEMAS["TypeORM"] = {
    "src/base.ts": """
        export abstract class Base {
          @PrimaryGeneratedColumn() id: number;
          @CreateDateColumn() made: Date;
        }""",
    "src/entities.ts": """
        import { Base } from "./base";
        enum Rank { Low = "low" }
        @Entity("people")
        export class Person extends Base {
          @Column({ unique: true }) mail: string;
          @Column({ select: false }) password: string;
          @Column({ type: "enum", enum: Rank, default: Rank.Low }) rank: Rank;
          @OneToMany(() => Note, (note) => note.writer) notes: Note[];
        }
        @Entity()
        @Unique(["writer", "title"])
        export class Note extends Base {
          @Column("text", { nullable: true }) title?: string;
          @ManyToOne(() => Person, { nullable: false })
          @JoinColumn({ name: "writer_id" })
          writer: Person;
        }""",
}
SCHEMAS["SQLAlchemy"] = {
    "shop/base.py": """
from typing import Annotated
import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, declared_attr, mapped_column
key = Annotated[int, mapped_column(primary_key=True)]
class Base(DeclarativeBase):
    @declared_attr.directive
    def __tablename__(cls):
        return cls.__name__.lower()
class Record(Base):
    __abstract__ = True
    id: Mapped[key]
class Written:
    made = sa.Column(sa.DateTime)
    @declared_attr
    def writer_id(cls):
        return sa.Column("writer", sa.ForeignKey("people.id"), nullable=False)
""",
    "shop/models.py": """
from typing import Optional
from sqlalchemy import String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship
from shop.base import Base, Record, Written
class Person(Record):
    __tablename__ = "people"
    mail: Mapped[str] = mapped_column(String(99), unique=True)
    rank: Mapped[str | None] = mapped_column(default="low")
    notes: Mapped[list["Note"]] = relationship()
class Note(Written, Record):
    __table_args__ = (UniqueConstraint("writer", "title"),)
    title: Mapped[Optional[str]]
    writer: Mapped["Person"] = relationship()
""",
}
SCHEMAS["SQLModel"] = {
    "shop/models.py": """
from sqlmodel import Field, SQLModel, UniqueConstraint
class Record(SQLModel):
    id: int | None = Field(default=None, primary_key=True)
    made: int = 0
class PersonBase(Record):
    mail: str = Field(unique=True)
class PersonCreate(PersonBase):
    password: str
class Person(PersonBase, table=True):
    rank: str = "low"
class Note(Record, table=True):
    __table_args__ = (UniqueConstraint("writer_id", "title"),)
    title: str | None = None
    writer_id: int = Field(foreign_key="person.id")
"""
}
SCHEMAS["Django"] = {
    "shop/base.py": """
from django.db import models
class Stamped(models.Model):
    made = models.DateTimeField(auto_now_add=True)
    class Meta:
        abstract = True
class MailField(models.CharField):
    pass
""",
    "shop/models.py": """
from django.db import models
from .base import MailField, Stamped
class Person(models.Model):
    class Rank(models.TextChoices):
        LOW = "low", "Low"
        HIGH = "high", "High"
    mail = MailField(max_length=99, unique=True)
    rank = models.CharField(max_length=9, choices=Rank.choices, default="low")
    objects = models.Manager()
    class Meta:
        db_table = "people"
class Note(Stamped):
    title = models.TextField(null=True)
    writer = models.ForeignKey("shop.Person", models.CASCADE)
    class Meta:
        unique_together = [("writer", "title")]
""",
}
SCHEMAS["Convex"] = {
    "convex/notes.ts": """
        export const notes = defineTable(v.object({
          writer: v.id("users"), readers: v.optional(v.array(v.id("users"))), made: v.number(),
        })).index("by_writer", ["writer"]);""",
    "convex/schema.ts": """
        import { notes } from "./notes";
        export default defineSchema({ ...authTables, notes });""",
}
