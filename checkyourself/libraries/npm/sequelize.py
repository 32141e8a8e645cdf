"""Sequelize. What its models do is in `rows`."""

from checkyourself.dataflow.models import Attribute, Library, Model
from checkyourself.dataflow.shapes import text
from checkyourself.libraries import sql, stores

LIBRARY = Library(
    "import { Op, Sequelize } from 'sequelize'\nconst db = new Sequelize(url)\nconst "
    "Note = db.define('Note', {})",
    Model("**.{define,model}", stores.define, "Note.findByPk(input.id)", "read Note id=input"),
    Model(
        "**.query",
        sql.run,
        "db.query('select * from notes where id = :id', { replacements: { id: input.id } })",
        "read notes id=input",
    ),
    Model(
        "**.models.*.*",
        lambda call: stores.by_model(
            call._replace(name=f"model.{call.name.partition('.models.')[2]}")
        ),
        "db.models.Note.findAll()",
        "read Note",
    ),
    Attribute(
        "**.Op.*",
        lambda name: text(f"${name}"),
        "Note.findAll({ where: { [Op.or]: [{ owner: user }] } })",
        "or.owner=session",
    ),
)
