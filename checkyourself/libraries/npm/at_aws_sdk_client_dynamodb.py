"""DynamoDB, with typed values."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Does, Library, Model
from checkyourself.libraries import dynamodb, stores

LIBRARY = Library(
    "import * as aws from '@aws-sdk/client-dynamodb'",
    Model(
        "{{Get,Put,Update,Delete}Item,Query,Scan}Command "
        "DynamoDB.{{get,put,update,delete}Item,query,scan}",
        dynamodb.request,
        "new aws.GetItemCommand({ TableName: 'notes', Key: { id: { S: input.id } } })",
        "read notes id=input",
    ),
    Model(
        "{Batch{Get,Write}Item,Transact{Get,Write}Items}Command "
        "DynamoDB.{batch{Get,Write}Item,transact{Get,Write}Items}",
        dynamodb.several,
        "new aws.BatchWriteItemCommand({ RequestItems: { notes: [{ DeleteRequest: { Key: { "
        "id: { S: input.id } } } }] } })",
        "delete notes id=input",
    ),
    Model(
        "DeleteTableCommand DynamoDB.deleteTable",
        Does(Action.DELETE, "TableName"),
        "new aws.DeleteTableCommand({ TableName: 'notes' })",
        "delete notes",
    ),
    Model(
        "**.send",
        stores.executed,
        "new aws.DynamoDBClient({}).send(new aws.ScanCommand({}))",
        "gives:Rows",
    ),
)
